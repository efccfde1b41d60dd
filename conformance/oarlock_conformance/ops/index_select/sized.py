"""A valid call of index_select for any shape and axis."""

from oarlock_conformance.cases.sizing import data, index
from oarlock_conformance.worker.slots import Named


def call(shape: list[int], axis: int) -> Named:
    return {"x": data(shape), "index": index([shape[axis] + 1], shape[axis]), "axis": axis}
