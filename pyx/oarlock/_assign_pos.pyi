from typing import Any

from numpy.typing import ArrayLike, NDArray

def assign_pos(
    x: ArrayLike, cum_count: ArrayLike, eff_num_len: ArrayLike, *, out: NDArray[Any] | None = None
) -> NDArray[Any]: ...
