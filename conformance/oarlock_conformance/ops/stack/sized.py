"""A valid call of stack for any shape and axis."""

from oarlock_conformance.cases.sizing import data
from oarlock_conformance.worker.slots import Named


def call(shape: list[int], axis: int) -> Named:
    return {"xs": [data(shape), data(shape)], "axis": axis}
