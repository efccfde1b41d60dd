"""A valid call of sequence_erase for any shape."""

from oarlock_conformance.cases.sizing import batch
from oarlock_conformance.worker.slots import Named

RANKS = (2,)


def call(shape: list[int]) -> Named:
    return {"x": batch([shape[0] * shape[1], 1], 5), "tokens": [2, 4]}
