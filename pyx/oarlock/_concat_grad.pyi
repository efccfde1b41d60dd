from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike, NDArray

def concat_grad(
    xs: Sequence[ArrayLike], out_grad: ArrayLike, axis: int = 0
) -> list[NDArray[Any]]: ...
