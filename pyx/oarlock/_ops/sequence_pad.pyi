from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator
from oarlock._values import Integer, Ragged

OPERATOR: Operator

def sequence_pad(
    x: Ragged, pad_value: ArrayLike, padded_length: Integer = -1, *, profile: str = "original"
) -> tuple[NDArray[Any], NDArray[Any]]: ...
