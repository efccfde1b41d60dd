# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integers

def pad(
    x: ArrayLike,
    paddings: Integers,
    pad_value: ArrayLike = 0.0,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def pad3d(
    x: ArrayLike,
    paddings: Integers,
    mode: str = "constant",
    pad_value: ArrayLike = 0.0,
    data_format: str = "NCDHW",
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
