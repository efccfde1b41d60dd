"""A valid call of hash for any shape."""

from oarlock_conformance.cases.sizing import batch
from oarlock_conformance.worker.slots import Named

RANKS = (2,)


def call(shape: list[int]) -> Named:
    return {"x": batch(shape), "num_hash": 2, "mod_by": 1009}
