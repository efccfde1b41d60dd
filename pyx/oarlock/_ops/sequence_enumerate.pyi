from typing import Any

from numpy.typing import NDArray

from oarlock._core.records import Operator
from oarlock._values import Integer, LoDTensor, Ragged

OPERATOR: Operator

def sequence_enumerate(
    x: Ragged,
    win_size: Integer,
    pad_value: Integer = 0,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> LoDTensor: ...
