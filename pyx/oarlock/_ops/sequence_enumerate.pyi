from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator
from oarlock._values import LoDTensor

OPERATOR: Operator

def sequence_enumerate(
    x: tuple[ArrayLike, Sequence[ArrayLike]],
    win_size: int,
    pad_value: int = 0,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> LoDTensor: ...
