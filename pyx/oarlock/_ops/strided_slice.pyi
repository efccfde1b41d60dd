from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator
from oarlock._values import Integers

OPERATOR: Operator

def strided_slice(
    x: ArrayLike,
    axes: Integers,
    starts: Integers,
    ends: Integers,
    strides: Integers,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
