from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator
from oarlock._values import Integers

OPERATOR: Operator

def split(
    x: ArrayLike, num_or_sections: Integers, axis: int = 0, *, profile: str = "original"
) -> list[NDArray[Any]]: ...
