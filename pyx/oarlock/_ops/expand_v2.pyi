from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator

OPERATOR: Operator

def expand_v2(
    x: ArrayLike,
    shape: Sequence[int | NDArray[Any]] | ArrayLike,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
