from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike, NDArray

def expand_v2(
    x: ArrayLike,
    shape: Sequence[int | NDArray[Any]] | ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]: ...
