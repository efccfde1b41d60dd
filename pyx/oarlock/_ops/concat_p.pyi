from collections.abc import Sequence
from typing import NoReturn

from oarlock._core.records import Operator
from oarlock._values import Integer, VarDesc

OPERATOR: Operator

def concat_p(xs: object, axis: object, *, profile: str = "original") -> NoReturn: ...
def infer_concat_p(
    xs: Sequence[tuple[Sequence[Integer], str, str]], axis: Integer, *, profile: str = "original"
) -> VarDesc: ...
