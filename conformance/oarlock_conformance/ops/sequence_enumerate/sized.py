"""A valid call of sequence_enumerate for any shape."""

from oarlock_conformance.cases.sizing import batch
from oarlock_conformance.worker.slots import Named

RANKS = (2,)


def call(shape: list[int]) -> Named:
    return {"x": batch([shape[0] * shape[1], 1]), "win_size": 3}
