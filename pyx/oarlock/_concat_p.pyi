from collections.abc import Sequence
from typing import NoReturn

from oarlock._values import VarDesc

def concat_p(xs: object, axis: object) -> NoReturn: ...
def infer_concat_p(xs: Sequence[tuple[Sequence[int], str, str]], axis: int) -> VarDesc: ...
