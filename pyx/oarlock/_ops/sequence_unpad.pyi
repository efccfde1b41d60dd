from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator
from oarlock._values import LoDTensor

OPERATOR: Operator

def sequence_unpad(
    x: ArrayLike,
    length: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> LoDTensor: ...
