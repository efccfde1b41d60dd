from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator
from oarlock._values import Integers

OPERATOR: Operator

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
