"""A valid call of sequence_pool for any shape."""

from oarlock_conformance.cases.sizing import batch, resized
from oarlock_conformance.worker.slots import Named


def call(shape: list[int]) -> Named:
    rows = batch(resized(shape, 0, max(shape[0], 3)))
    return {"x": rows, "pool_type": "SUM" if len(shape) % 2 else "MAX"}
