"""A valid call of limit_by_capacity for any shape."""

import math

from oarlock_conformance.cases.sizing import data
from oarlock_conformance.worker.slots import Named

RANKS = (2,)


def call(shape: list[int]) -> Named:
    counts = data([math.prod(shape)], 5)
    return {"expert_count": counts, "capacity": data(shape[1:], 11), "n_worker": shape[0]}
