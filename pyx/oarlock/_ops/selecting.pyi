# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

def masked_select(x: ArrayLike, mask: ArrayLike, *, profile: str = "original") -> NDArray[Any]: ...
def nonzero(x: ArrayLike, *, profile: str = "original") -> NDArray[Any]: ...
