# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import NDArray

from oarlock._values import Integer, LoDTensor, Ragged

def sequence_enumerate(
    x: Ragged,
    win_size: Integer,
    pad_value: Integer = 0,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> LoDTensor: ...
