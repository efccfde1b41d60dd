"""A valid call of scatter for any shape."""

import numpy as np

from oarlock_conformance.cases.sizing import data, listed, resized
from oarlock_conformance.worker.slots import Named


def call(shape: list[int]) -> Named:
    rows = np.arange(shape[0])[::-2]
    return {"x": data(shape), "index": listed(rows), "updates": data(resized(shape, 0, len(rows)))}
