"""A valid call of strided_slice for any shape and axis."""

from oarlock_conformance.cases.sizing import data
from oarlock_conformance.worker.slots import Named


def call(shape: list[int], axis: int) -> Named:
    bounds = {"starts": [1], "ends": [shape[axis]], "strides": [2]}
    return {"x": data(shape), "axes": [axis % len(shape)], **bounds}
