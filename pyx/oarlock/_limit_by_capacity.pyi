from typing import Any

from numpy.typing import ArrayLike, NDArray

def limit_by_capacity(
    expert_count: ArrayLike, capacity: ArrayLike, n_worker: int, *, out: NDArray[Any] | None = None
) -> NDArray[Any]: ...
