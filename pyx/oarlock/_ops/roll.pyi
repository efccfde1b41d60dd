# `python -m tools.derive` writes this file from the reference's records.

from typing import Any, overload

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integers, LoDTensor

@overload
def roll(
    x: LoDTensor,
    shifts: Integers,
    axis: Integers | None = (),
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> Any: ...
@overload
def roll(
    x: ArrayLike,
    shifts: Integers,
    axis: Integers | None = (),
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def roll_grad(
    x: ArrayLike,
    out_grad: ArrayLike,
    shifts: Integers,
    axis: Integers | None = (),
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
