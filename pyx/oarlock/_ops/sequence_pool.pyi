# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Ragged

def sequence_pool(
    x: Ragged,
    pool_type: str,
    pad_value: ArrayLike = 0.0,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> Any: ...
