from typing import Any

from numpy.typing import ArrayLike, NDArray

def number_count(
    numbers: ArrayLike, upper_range: int, *, out: NDArray[Any] | None = None
) -> NDArray[Any]: ...
