# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integer

def index_sample(
    x: ArrayLike, index: ArrayLike, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> NDArray[Any]: ...
def put_along_axis(
    x: ArrayLike,
    index: ArrayLike,
    value: ArrayLike,
    axis: Integer,
    reduce: str = "assign",
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def take_along_axis(
    x: ArrayLike,
    index: ArrayLike,
    axis: Integer,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def take_along_axis_grad(
    x: ArrayLike,
    index: ArrayLike,
    out_grad: ArrayLike,
    axis: Integer,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
