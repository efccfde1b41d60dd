# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integer, Ragged

def sequence_pad(
    x: Ragged, pad_value: ArrayLike, padded_length: Integer = -1, *, profile: str = "original"
) -> tuple[NDArray[Any], NDArray[Any]]: ...
