"""A valid call of assign_pos for any shape."""

import math

import numpy as np

from oarlock_conformance.cases.sizing import listed
from oarlock_conformance.worker.slots import Named

RANKS = (1, 2)


def call(shape: list[int]) -> Named:
    experts = np.arange(math.prod(shape)).reshape(shape) * 3 % 5
    ends = np.bincount(experts.ravel(), minlength=5).cumsum()
    return {"x": listed(experts), "cum_count": listed(ends), "eff_num_len": listed(ends[-1:])}
