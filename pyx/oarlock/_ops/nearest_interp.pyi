# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integers

def nearest_interp(
    x: ArrayLike,
    size: Integers | None = None,
    scale: ArrayLike | None = None,
    align_corners: bool = False,
    data_format: str = "NCHW",
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
