# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integer, Ragged

def fused_embedding_seq_pool(
    ids: Ragged,
    weight: ArrayLike,
    padding_idx: Integer | None = -1,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
