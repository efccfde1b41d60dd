"""tile: a strided copy with a new axis before each of x, along which the source stays put."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_profile, as_tensor
from oarlock._core.memory cimport mul_overflows
from oarlock._core.results cimport new_result
from oarlock._core.sizes cimport Sizes, as_sizes, listed, with_entries
from oarlock._core.tensors cimport MAX_RANK, broadcast_strides, dtype_of, size_of
from oarlock._engines.lod cimport has_lod, passing_lod
from oarlock._engines.strided cimport copy_between, native, packed, restrided

from oarlock._core.profiles import PADDLE_3_3

cnp.import_array()

cdef str OP = "tile"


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
