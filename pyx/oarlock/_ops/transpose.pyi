# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integers

def transpose(
    x: ArrayLike, perm: Integers, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> NDArray[Any]: ...
def transpose_grad(
    x: ArrayLike,
    out_grad: ArrayLike,
    perm: Integers,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
