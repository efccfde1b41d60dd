"""A valid call of scatter_nd_add for any shape and axis."""

from oarlock_conformance.cases.sizing import SUMMABLE, data, tuples
from oarlock_conformance.worker.slots import Named


def call(shape: list[int], axis: int) -> Named:
    depth = axis % len(shape) + 1
    updates = data([7, *shape[depth:]], SUMMABLE)
    return {"x": data(shape, SUMMABLE), "index": tuples(7, shape[:depth]), "updates": updates}
