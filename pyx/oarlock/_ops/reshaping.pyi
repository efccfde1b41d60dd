# `python -m tools.derive` writes this file from the reference's records.

from typing import Any, overload

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integer, Integers, LoDTensor

@overload
def flatten(
    x: LoDTensor,
    start_axis: Integer = 0,
    stop_axis: Integer = -1,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> Any: ...
@overload
def flatten(
    x: ArrayLike,
    start_axis: Integer = 0,
    stop_axis: Integer = -1,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def flatten_grad(
    x: ArrayLike,
    out_grad: ArrayLike,
    start_axis: Integer = 0,
    stop_axis: Integer = -1,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
@overload
def reshape(
    x: LoDTensor, shape: Integers, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> Any: ...
@overload
def reshape(
    x: ArrayLike, shape: Integers, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> NDArray[Any]: ...
def reshape_grad(
    x: ArrayLike,
    out_grad: ArrayLike,
    shape: Integers,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
@overload
def squeeze(
    x: LoDTensor,
    axes: Integers | None = (),
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> Any: ...
@overload
def squeeze(
    x: ArrayLike,
    axes: Integers | None = (),
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def squeeze_grad(
    x: ArrayLike,
    out_grad: ArrayLike,
    axes: Integers | None = (),
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
@overload
def unsqueeze(
    x: LoDTensor, axes: Integers, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> Any: ...
@overload
def unsqueeze(
    x: ArrayLike, axes: Integers, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> NDArray[Any]: ...
def unsqueeze_grad(
    x: ArrayLike,
    out_grad: ArrayLike,
    axes: Integers,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
