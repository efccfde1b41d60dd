from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator
from oarlock._values import Integer

OPERATOR: Operator

def limit_by_capacity(
    expert_count: ArrayLike,
    capacity: ArrayLike,
    n_worker: Integer,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
