from typing import Any

import numpy as np

from oarlock import prune_gate_by_capacity as prune
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes, refusing


def one_too_many(expert_count: Tensor, **rest: Any) -> Tensor:
    return prune(expert_count=expert_count + ((expert_count > 0) & (expert_count < 999)), **rest)


def one_block_of_experts(**args: Any) -> Tensor:
    result = prune(**args)
    return np.where(result >= 1024, -1, result)


NOTES = Notes(
    races={"gate_idx": lambda x: prune(x, [9, 9], 2, 1)},
    misreadings={
        "keeps one slot too many": one_too_many,
        "experts past one block of 1,024 are dropped": one_block_of_experts,
        "65,536 slots are past the grid's limit": refusing(
            prune, lambda gate_idx, **_: gate_idx.size > 65535
        ),
        "refuses other workers' experts": refusing(
            prune, lambda gate_idx, n_expert, **_: (gate_idx >= n_expert).any()
        ),
    },
    equivalent={
        "A quota is never negative, so `>` is `!=`.": [
            "prune_gate_by_capacity: quotas[expert] > 0 -> quotas[expert] != 0"
        ]
    },
)
