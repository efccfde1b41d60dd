# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import NDArray

from oarlock._values import Integers, LoDTensor, Ragged

def sequence_erase(
    x: Ragged, tokens: Integers, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> LoDTensor: ...
