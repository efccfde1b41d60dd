# `python -m tools.derive` writes this file from the reference's records.

from typing import Any, overload

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integers, LoDTensor

@overload
def strided_slice(
    x: LoDTensor,
    axes: Integers,
    starts: Integers,
    ends: Integers,
    strides: Integers,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> Any: ...
@overload
def strided_slice(
    x: ArrayLike,
    axes: Integers,
    starts: Integers,
    ends: Integers,
    strides: Integers,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def strided_slice_grad(
    x: ArrayLike,
    out_grad: ArrayLike,
    axes: Integers,
    starts: Integers,
    ends: Integers,
    strides: Integers,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
