from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator

OPERATOR: Operator

def flatten(
    x: ArrayLike,
    start_axis: int = 0,
    stop_axis: int = -1,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
