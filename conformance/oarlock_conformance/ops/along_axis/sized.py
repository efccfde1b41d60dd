"""A valid call of each member for any shape and axis."""

import numpy as np

from oarlock_conformance.cases.sizing import data, index, listed, resized
from oarlock_conformance.worker.slots import Named

RANKS = {"index_sample": (2,)}


def _take(shape: list[int], axis: int) -> Named:
    return {
        "x": data(shape),
        "index": index(resized(shape, axis, shape[axis] + 1), shape[axis]),
        "axis": axis,
    }


def _put(shape: list[int], axis: int) -> Named:
    """Each line has two indices of its own."""
    pairs = resized(shape, axis, 2)
    places = listed(np.indices(pairs).sum(0) % shape[axis])
    return {"x": data(shape), "index": places, "value": data(pairs), "axis": axis}


call = {
    "take_along_axis": _take,
    "put_along_axis": _put,
    "index_sample": lambda shape: {"x": data(shape), "index": index([shape[0], 5], shape[1])},
}
