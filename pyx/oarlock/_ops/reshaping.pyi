# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integer, Integers

def flatten(
    x: ArrayLike,
    start_axis: Integer = 0,
    stop_axis: Integer = -1,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def reshape(
    x: ArrayLike, shape: Integers, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> NDArray[Any]: ...
def squeeze(
    x: ArrayLike,
    axes: Integers | None = (),
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def unsqueeze(
    x: ArrayLike, axes: Integers, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> NDArray[Any]: ...
