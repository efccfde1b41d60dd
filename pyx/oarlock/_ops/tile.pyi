# `python -m tools.derive` writes this file from the reference's records.

from typing import Any, overload

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integers, LoDTensor

@overload
def tile(
    x: LoDTensor,
    repeat_times: Integers,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> Any: ...
@overload
def tile(
    x: ArrayLike,
    repeat_times: Integers,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def tile_grad(
    x: ArrayLike,
    out_grad: ArrayLike,
    repeat_times: Integers,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
