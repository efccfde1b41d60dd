# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

def where(
    condition: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def where_grad(
    condition: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    out_grad: ArrayLike,
    *,
    profile: str = "original",
) -> tuple[NDArray[Any], NDArray[Any]]: ...
