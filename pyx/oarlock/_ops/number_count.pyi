from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator
from oarlock._values import Integer

OPERATOR: Operator

def number_count(
    numbers: ArrayLike,
    upper_range: Integer,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
