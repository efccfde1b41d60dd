from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator
from oarlock._values import Integer

OPERATOR: Operator

def flatten(
    x: ArrayLike,
    start_axis: Integer = 0,
    stop_axis: Integer = -1,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
