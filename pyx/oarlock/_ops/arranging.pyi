# `python -m tools.derive` writes this file from the reference's records.

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integer, Integers

def expand_as(
    x: ArrayLike, y: ArrayLike, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> NDArray[Any]: ...
def flip(
    x: ArrayLike, axis: Integers, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> NDArray[Any]: ...
def meshgrid(xs: Sequence[ArrayLike], *, profile: str = "original") -> list[NDArray[Any]]: ...
def unstack(
    x: ArrayLike, axis: Integer = 0, *, profile: str = "original"
) -> list[NDArray[Any]]: ...
