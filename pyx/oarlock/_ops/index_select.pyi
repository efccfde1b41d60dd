# `python -m tools.derive` writes this file from the reference's records.

from typing import Any, overload

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integer, LoDTensor

@overload
def index_select(
    x: LoDTensor,
    index: ArrayLike,
    axis: Integer = 0,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> Any: ...
@overload
def index_select(
    x: ArrayLike,
    index: ArrayLike,
    axis: Integer = 0,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def index_select_grad(
    x: ArrayLike,
    index: ArrayLike,
    out_grad: ArrayLike,
    axis: Integer = 0,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
