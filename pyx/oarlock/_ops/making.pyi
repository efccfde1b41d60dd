# `python -m tools.derive` writes this file from the reference's records.

from typing import Any, overload

from numpy.typing import ArrayLike, DTypeLike, NDArray

from oarlock._values import Integer, Integers, LoDTensor

def arange(
    start: ArrayLike,
    end: ArrayLike,
    step: ArrayLike,
    dtype: DTypeLike = "int64",
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def full(
    shape: Integers,
    value: ArrayLike,
    dtype: DTypeLike = "float32",
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def full_like(
    x: ArrayLike,
    value: ArrayLike,
    dtype: DTypeLike | None = None,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def numel(
    x: ArrayLike, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> NDArray[Any]: ...
@overload
def one_hot(
    x: LoDTensor,
    num_classes: Integer,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> Any: ...
@overload
def one_hot(
    x: ArrayLike,
    num_classes: Integer,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
