"""A valid call of shape for any shape."""

from oarlock_conformance.cases.sizing import data
from oarlock_conformance.worker.slots import Named


def call(shape: list[int]) -> Named:
    return {"x": data(shape)}
