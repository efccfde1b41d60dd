"""A valid call of prune_gate_by_capacity for any shape."""

from oarlock_conformance.cases.sizing import data, index
from oarlock_conformance.worker.slots import Named

RANKS = (1,)


def call(shape: list[int]) -> Named:
    return {"gate_idx": index(shape, 6), "expert_count": data([6], 4), "n_expert": 3, "n_worker": 2}
