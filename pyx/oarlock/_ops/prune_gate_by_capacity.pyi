# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integer

def prune_gate_by_capacity(
    gate_idx: ArrayLike,
    expert_count: ArrayLike,
    n_expert: Integer,
    n_worker: Integer,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
