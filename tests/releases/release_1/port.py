"""A backend as written for release 1: with faults, and helpers named like later operators."""

import numpy as np
from numpy import roll, squeeze, stack, tile, transpose  # noqa: F401

__version__ = "0.3"
VERSIONS = {"runtime": "7"}
PROFILE = "paddle-2.6"
REFUSALS = (ValueError, TypeError, OverflowError)


def split(array, ends, along):
    return np.split(array, ends[:-1], along)


def expand_v2(x, shape):
    return np.broadcast_to(x, shape)


def concat(xs, axis=0):
    return np.concatenate(xs, axis)


def concat_grad(xs, out_grad, axis=0):
    if np.concatenate(xs, axis).shape != out_grad.shape:
        raise ValueError("the gradient has another shape")
    return split(out_grad, np.cumsum([x.shape[axis] for x in xs]), axis)


def number_count(numbers, upper_range):
    if upper_range > 1000:
        raise NotImplementedError("too many experts")
    return np.array([(numbers == number).sum() for number in range(upper_range)], "int64")
