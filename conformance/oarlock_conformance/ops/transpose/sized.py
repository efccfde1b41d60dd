"""A valid call of transpose for any shape and axis."""

from oarlock_conformance.cases.sizing import data
from oarlock_conformance.worker.slots import Named

HAS_FLOAT8 = True


def call(shape: list[int], axis: int) -> Named:
    """The axis changes places with the last. The last itself moves to the front."""
    perm = list(range(-len(shape), 0) if axis < 0 else range(len(shape)))
    if axis == perm[-1]:
        return {"x": data(shape), "perm": perm[-1:] + perm[:-1]}
    perm[axis], perm[-1] = perm[-1], perm[axis]
    return {"x": data(shape), "perm": perm}
