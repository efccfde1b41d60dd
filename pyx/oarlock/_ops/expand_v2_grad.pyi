from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator

OPERATOR: Operator

def expand_v2_grad(
    x: ArrayLike, out_grad: ArrayLike, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> NDArray[Any]: ...
