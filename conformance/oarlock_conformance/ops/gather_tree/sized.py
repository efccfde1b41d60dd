"""A valid call of gather_tree for any shape."""

from oarlock_conformance.cases.sizing import data
from oarlock_conformance.worker.slots import Named

RANKS = (3,)


def call(shape: list[int]) -> Named:
    parents = {"shape": shape, "seed": 1, "low": 0, "high": shape[2]}  # of the ids' dtype
    return {"ids": data(shape), "parents": parents}
