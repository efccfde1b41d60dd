# `python -m tools.derive` writes this file from the reference's records.

from typing import Any, overload

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integers, LoDTensor

@overload
def slice(
    x: LoDTensor,
    axes: Integers,
    starts: Integers,
    ends: Integers,
    decrease_axis: Integers = (),
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> Any: ...
@overload
def slice(
    x: ArrayLike,
    axes: Integers,
    starts: Integers,
    ends: Integers,
    decrease_axis: Integers = (),
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def slice_grad(
    x: ArrayLike,
    out_grad: ArrayLike,
    axes: Integers,
    starts: Integers,
    ends: Integers,
    decrease_axis: Integers = (),
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
