"""A valid call of tile for any shape and axis."""

from oarlock_conformance.cases.sizing import data, resized
from oarlock_conformance.worker.slots import Named


def call(shape: list[int], axis: int) -> Named:
    return {"x": data(shape), "repeat_times": resized([1] * len(shape), axis, 2)}
