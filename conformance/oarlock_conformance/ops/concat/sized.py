"""A valid call of concat for any shape and axis."""

from oarlock_conformance.cases.sizing import data, resized
from oarlock_conformance.worker.slots import Named

HAS_FLOAT8 = True


def call(shape: list[int], axis: int) -> Named:
    return {"xs": [data(shape), data(resized(shape, axis, 3))], "axis": axis}
