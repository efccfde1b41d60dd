# `python -m tools.derive` writes this file from the reference's records.

from collections.abc import Sequence
from typing import NoReturn

from numpy.typing import ArrayLike

from oarlock._values import Integer, VarDesc

def concat_p(xs: Sequence[ArrayLike], axis: Integer, *, profile: str = "original") -> NoReturn: ...
def infer_concat_p(
    xs: Sequence[tuple[Sequence[Integer], str, str]], axis: Integer, *, profile: str = "original"
) -> VarDesc: ...
