from typing import Any

from numpy.typing import NDArray

from oarlock._core.records import Operator
from oarlock._values import Integers, LoDTensor, Ragged

OPERATOR: Operator

def sequence_erase(
    x: Ragged,
    tokens: Integers,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> LoDTensor: ...
