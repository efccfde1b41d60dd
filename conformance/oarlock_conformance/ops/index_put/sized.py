"""A valid call of index_put for any shape and axis."""

from oarlock_conformance.cases.sizing import data, listed
from oarlock_conformance.worker.slots import Named


def call(shape: list[int], axis: int) -> Named:
    depth = axis % len(shape) + 1
    indices = [listed([size - 1, 0]) for size in shape[:depth]]
    return {"x": data(shape), "indices": indices, "value": data([2, *shape[depth:]])}
