"""A valid call of gather_nd for any shape and axis."""

from oarlock_conformance.cases.sizing import data, tuples
from oarlock_conformance.worker.slots import Named


def call(shape: list[int], axis: int) -> Named:
    return {"x": data(shape), "index": tuples(max(shape[0], 3), shape[: axis % len(shape) + 1])}
