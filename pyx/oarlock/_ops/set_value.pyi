# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integers

def set_value(
    x: ArrayLike,
    value: ArrayLike,
    axes: Integers,
    starts: Integers,
    ends: Integers,
    steps: Integers,
    decrease_axes: Integers = (),
    none_axes: Integers = (),
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def set_value_grad(
    x: ArrayLike,
    value: ArrayLike,
    out_grad: ArrayLike,
    axes: Integers,
    starts: Integers,
    ends: Integers,
    steps: Integers,
    decrease_axes: Integers = (),
    none_axes: Integers = (),
    *,
    profile: str = "original",
) -> tuple[NDArray[Any], NDArray[Any]]: ...
