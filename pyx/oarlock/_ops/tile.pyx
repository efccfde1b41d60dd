"""tile: a strided copy with a new axis before each of x, along which the source stays put."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_profile, as_tensor
from oarlock._core.memory cimport mul_overflows
from oarlock._core.results cimport new_result
from oarlock._core.sizes cimport Sizes, as_sizes, listed, with_entries
from oarlock._core.tensors cimport MAX_RANK, broadcast_strides, dtype_of, size_of
from oarlock._engines.gradients cimport as_ints, check_gradient, forward_shape
from oarlock._engines.lod cimport has_lod, passing_lod
from oarlock._engines.reduce cimport sum_into
from oarlock._engines.strided cimport copy_between, native, packed, restrided

import numpy as np

from oarlock._core.profiles import PADDLE_3_3

cnp.import_array()

cdef str OP = "tile", GRAD = "tile_grad"


def tile(x, repeat_times, *, out=None, profile="original"):
    """Repeat all of `x` along each axis. `repeat_times` and the shape are aligned from the right.

    >>> tile([1, 2], [2, 3]).tolist()
    [[1, 2, 1, 2, 1, 2], [1, 2, 1, 2, 1, 2]]
    """
    release = as_profile(OP, profile)
    if has_lod(x):
        return passing_lod(OP, tile, (x, repeat_times), out, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x)
    cdef Sizes repeats = as_sizes(OP, "repeat_times", listed(repeat_times))
    cdef Py_ssize_t rank = max(repeats.count, source.ndim), axis, own, i
    for i in range(repeats.count):
        if repeats.at[i] < 0:
            raise repeats.bad_entry(i, "repeat_not_negative", "a repeat cannot be negative")
        if repeats.at[i] == 0 and release < PADDLE_3_3:
            reason = "a repeat cannot be 0" + PADDLE_3_3.allows_that
            raise repeats.bad_entry(i, "repeat_not_zero", reason)

    cdef cnp.npy_intp[MAX_RANK] shape
    cdef cnp.npy_intp[2 * MAX_RANK] pairs  # for each axis, its repeat and then its size in x
    cdef int64_t size
    for axis in range(rank if rank <= MAX_RANK else 0):  # new_result refuses a higher rank
        i, own = axis - (rank - repeats.count), axis - (rank - source.ndim)
        pairs[2 * axis] = 1 if i < 0 else repeats.at[i]
        pairs[2 * axis + 1] = 1 if own < 0 else source.shape[own]
        if mul_overflows(pairs[2 * axis], pairs[2 * axis + 1], &size):
            raise repeats.bad_entry(i, "call.result_fits", "that makes a size of 2**63 or more")
        shape[axis] = size
    inputs = None if out is None else with_entries((source, repeat_times))
    result = new_result(OP, rank, shape, dtype_of(source), out, inputs)
    if size_of(result):
        fill(result, source, pairs, out is not None)
    return result


def tile_grad(x, out_grad, repeat_times, *, out=None, profile="original"):
    """Add up the tiles of `out_grad`. Floats are summed in float64, and integers wrap.

    >>> tile_grad([0, 0], [1, 2, 3, 4, 5, 6], [3]).tolist()
    [9, 12]
    """
    as_profile(GRAD, profile)
    cdef cnp.ndarray source = as_tensor(GRAD, "x", x), grad = as_tensor(GRAD, "out_grad", out_grad)
    cdef list repeats = as_ints(as_sizes(GRAD, "repeat_times", listed(repeat_times)))
    check_gradient(GRAD, source, grad, forward_shape(GRAD, tile, source, (repeats,), profile), True)
    inputs = None if out is None else with_entries((source, grad, repeat_times))
    result = new_result(GRAD, source.ndim, source.shape, dtype_of(source), out, inputs)
    if size_of(grad) == 0:
        sum_into(result, grad)
        return result
    cdef list tiled = [], kept = []  # each axis as its repeat and its size in x, without the ones
    cdef Py_ssize_t own, size
    for axis in range(grad.ndim):
        own = axis - (grad.ndim - source.ndim)
        size = 1 if own < 0 else source.shape[own]
        for whole, left in [(grad.shape[axis] // size, 1), (size, size)]:
            if whole > 1:
                tiled.append(whole)
                kept.append(left)
    sum_into(np.asarray(result).reshape(kept), packed(grad).reshape(tiled))
    return result


cdef int fill(
    cnp.ndarray result, cnp.ndarray x, const cnp.npy_intp* pairs, bint into_out
) except -1:
    cdef cnp.npy_intp[MAX_RANK] own
    cdef cnp.npy_intp[2 * MAX_RANK] to, strides
    cdef int rank = result.ndim, axis
    # Gathering scattered items once is cheaper than gathering them for every repeat.
    x = packed(x) if size_of(x) < size_of(result) else native(x)
    broadcast_strides(x, rank, own)
    for axis in range(rank):
        to[2 * axis] = pairs[2 * axis + 1] * result.strides[axis]
        to[2 * axis + 1] = result.strides[axis]
        strides[2 * axis], strides[2 * axis + 1] = 0, own[axis]
    copy_between(restrided(result, 0, to), restrided(x, 0, strides), 2 * rank, pairs, into_out)
    return 0
