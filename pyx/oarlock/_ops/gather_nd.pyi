# `python -m tools.derive` writes this file from the reference's records.

from typing import Any, overload

from numpy.typing import ArrayLike, NDArray

from oarlock._values import LoDTensor

@overload
def gather_nd(
    x: LoDTensor, index: ArrayLike, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> Any: ...
@overload
def gather_nd(
    x: ArrayLike, index: ArrayLike, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> NDArray[Any]: ...
def gather_nd_grad(
    x: ArrayLike,
    index: ArrayLike,
    out_grad: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
