"""A valid call of sequence_unpad for any shape."""

import numpy as np

from oarlock_conformance.cases.sizing import data, listed
from oarlock_conformance.worker.slots import Named

RANKS = (2, 3, 4, 5)


def call(shape: list[int]) -> Named:
    return {"x": data(shape), "length": listed(shape[1] - np.arange(shape[0]) % shape[1])}
