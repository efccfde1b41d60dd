"""A backend as written for release 2: it lists its operators, and promotes dtypes by mistake."""

import numpy as np

OPERATORS = ["concat", "transpose"]


def concat(xs, axis=0):
    return np.concatenate(xs, axis)


def transpose(x, perm):
    return np.transpose(x, perm)


def stack(xs, axis=0):
    raise AssertionError("it is not listed")
