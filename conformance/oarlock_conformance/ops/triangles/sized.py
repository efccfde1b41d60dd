"""A valid call of each member for any shape and axis."""

from oarlock_conformance.cases.sizing import data
from oarlock_conformance.worker.slots import Named

RANKS = (2, 3, 4, 5)


def call(shape: list[int]) -> Named:
    return {"x": data(shape), "diagonal": len(shape) % 3 - 1}
