"""A valid call of sequence_pad for any shape."""

from oarlock_conformance.cases.sizing import batch, data
from oarlock_conformance.worker.slots import Named

RANKS = (2, 3, 4, 5)


def call(shape: list[int]) -> Named:
    return {"x": batch(shape), "pad_value": data(shape[1:])}
