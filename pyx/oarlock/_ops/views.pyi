# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integer, Integers

def as_strided(
    x: ArrayLike,
    shape: Integers,
    strides: Integers,
    offset: Integer = 0,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def strided_copy(
    x: ArrayLike,
    value: ArrayLike,
    shape: Integers,
    strides: Integers,
    offset: Integer = 0,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
