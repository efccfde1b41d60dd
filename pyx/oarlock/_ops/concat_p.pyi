from collections.abc import Sequence
from typing import NoReturn

from oarlock._core.records import Operator
from oarlock._values import VarDesc

OPERATOR: Operator

def concat_p(xs: object, axis: object, *, profile: str = "original") -> NoReturn: ...
def infer_concat_p(
    xs: Sequence[tuple[Sequence[int], str, str]], axis: int, *, profile: str = "original"
) -> VarDesc: ...
