# `python -m tools.derive` writes this file from the reference's records.

from typing import Any, overload

from numpy.typing import ArrayLike, DTypeLike, NDArray

from oarlock._values import LoDTensor

@overload
def assign(x: LoDTensor, *, out: NDArray[Any] | None = None, profile: str = "original") -> Any: ...
@overload
def assign(
    x: ArrayLike, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> NDArray[Any]: ...
@overload
def cast(
    x: LoDTensor, dtype: DTypeLike, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> Any: ...
@overload
def cast(
    x: ArrayLike, dtype: DTypeLike, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> NDArray[Any]: ...
