from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._values import LoDTensor

def sequence_enumerate(
    x: tuple[ArrayLike, Sequence[ArrayLike]],
    win_size: int,
    pad_value: int = 0,
    *,
    out: NDArray[Any] | None = None,
) -> LoDTensor: ...
