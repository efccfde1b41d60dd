# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

def scatter_nd_add(
    x: ArrayLike,
    index: ArrayLike,
    updates: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
