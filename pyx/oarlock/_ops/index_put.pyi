# `python -m tools.derive` writes this file from the reference's records.

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike, NDArray

def index_put(
    x: ArrayLike,
    indices: Sequence[ArrayLike],
    value: ArrayLike,
    accumulate: bool = False,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
