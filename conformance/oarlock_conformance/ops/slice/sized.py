"""A valid call of slice for any shape and axis."""

from oarlock_conformance.cases.sizing import data
from oarlock_conformance.worker.slots import Named


def call(shape: list[int], axis: int) -> Named:
    return {"x": data(shape), "axes": [axis], "starts": [1], "ends": [shape[axis]]}
