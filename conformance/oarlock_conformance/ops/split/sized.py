"""A valid call of split for any shape and axis."""

from oarlock_conformance.cases.sizing import data
from oarlock_conformance.worker.slots import Named


def call(shape: list[int], axis: int) -> Named:
    half = shape[axis] // 2
    return {"x": data(shape), "num_or_sections": [half, shape[axis] - half], "axis": axis}
