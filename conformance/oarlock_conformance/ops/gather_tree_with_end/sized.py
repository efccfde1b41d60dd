"""A valid call of gather_tree_with_end for any shape."""

from oarlock_conformance.cases.sizing import data
from oarlock_conformance.worker.slots import Named

RANKS = (3,)


def call(shape: list[int]) -> Named:
    parents = {"shape": shape, "seed": 1, "low": 0, "high": shape[2]}  # of the ids' dtype
    lengths = {"shape": shape[1:2], "seed": 1, "low": 1, "high": shape[0] + 1}
    return {"ids": data(shape, 13), "parents": parents, "lengths": lengths, "end_token": 3}
