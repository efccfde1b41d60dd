from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator
from oarlock._values import Integer, Integers

OPERATOR: Operator

def split(
    x: ArrayLike,
    num_or_sections: Integer | Integers,
    axis: Integer = 0,
    *,
    profile: str = "original",
) -> list[NDArray[Any]]: ...
