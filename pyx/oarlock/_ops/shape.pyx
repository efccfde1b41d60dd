"""shape: the sizes of a tensor, with no item read."""

cimport numpy as cnp
from libc.stdint cimport INT32_MAX

from oarlock._core.arguments cimport as_tensor, follows_3_3
from oarlock._core.memory cimport any_int32, any_int64
from oarlock._core.results cimport new_result
from oarlock._engines.lod cimport has_lod, split_lod

import numpy as np

from oarlock._core.errors import refusal
from oarlock._core.profiles import PADDLE_3_3

cnp.import_array()

cdef str OP = "shape"
cdef cnp.dtype INT32 = np.dtype(np.int32), INT64 = np.dtype(np.int64)


def shape(x, *, out=None, profile="original"):
    """The sizes of `x`, as an array of int32, or from paddle-3.3 on of int64.

    >>> shape([[1, 2, 3], [4, 5, 6]])
    array([2, 3], dtype=int32)
    """
    cdef bint wide = follows_3_3(OP, profile)
    if has_lod(x):
        x, _ = split_lod(OP, "x", x, out)
    cdef cnp.ndarray source = as_tensor(OP, "x", x)
    cdef cnp.npy_intp rank = source.ndim, axis
    for axis in range(rank):
        if source.shape[axis] > INT32_MAX and not wide:
            detail = f"x has size {source.shape[axis]} on axis {axis}, which does not fit int32"
            raise refusal(OP, "size_fits", detail + PADDLE_3_3.allows_that)
    cdef cnp.ndarray result = new_result(OP, 1, &rank, INT64 if wide else INT32, out, (source,))
    for axis in range(rank):
        if wide:
            (<any_int64*>result.data)[axis] = source.shape[axis]
        else:
            (<any_int32*>result.data)[axis] = source.shape[axis]
    return result
