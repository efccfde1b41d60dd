# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integer, Integers

def all(
    x: ArrayLike,
    axis: Integers | None = (),
    keepdim: bool = False,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def any(
    x: ArrayLike,
    axis: Integers | None = (),
    keepdim: bool = False,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def argmax(
    x: ArrayLike,
    axis: Integer | None = None,
    keepdim: bool = False,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def argmin(
    x: ArrayLike,
    axis: Integer | None = None,
    keepdim: bool = False,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def max(
    x: ArrayLike,
    axis: Integers | None = (),
    keepdim: bool = False,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def min(
    x: ArrayLike,
    axis: Integers | None = (),
    keepdim: bool = False,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
