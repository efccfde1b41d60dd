"""A valid call of number_count for any shape."""

from oarlock_conformance.cases.sizing import index
from oarlock_conformance.worker.slots import Named

RANKS = (1, 2)


def call(shape: list[int]) -> Named:
    return {"numbers": index(shape, 5), "upper_range": 5}
