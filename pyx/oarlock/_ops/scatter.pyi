# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

def scatter(
    x: ArrayLike,
    index: ArrayLike,
    updates: ArrayLike,
    overwrite: bool = True,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
