from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike, NDArray

def concat(
    xs: Sequence[ArrayLike], axis: int = 0, *, out: NDArray[Any] | None = None
) -> NDArray[Any]: ...
