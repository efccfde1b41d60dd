"""A valid call of roll for any shape and axis."""

from oarlock_conformance.cases.sizing import data
from oarlock_conformance.worker.slots import Named


def call(shape: list[int], axis: int) -> Named:
    return {"x": data(shape), "shifts": [1 + shape[axis] // 3], "axis": [axis]}
