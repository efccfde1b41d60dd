"""A valid call of set_value for any shape and axis."""

from oarlock_conformance.cases.sizing import data, resized
from oarlock_conformance.worker.slots import Named


def call(shape: list[int], axis: int) -> Named:
    bounds = {"starts": [1], "ends": [shape[axis]], "steps": [2]}
    value = data(resized(shape, axis, shape[axis] // 2))
    return {"x": data(shape), "value": value, "axes": [axis % len(shape)], **bounds}
