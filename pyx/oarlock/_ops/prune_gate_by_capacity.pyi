from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator

OPERATOR: Operator

def prune_gate_by_capacity(
    gate_idx: ArrayLike,
    expert_count: ArrayLike,
    n_expert: int,
    n_worker: int,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
