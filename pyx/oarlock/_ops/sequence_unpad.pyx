"""sequence_unpad: a padded batch as a ragged one."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_indices, as_profile, as_tensor
from oarlock._core.memory cimport add_overflows, any_int64, read_once
from oarlock._core.results cimport new_array, new_result
from oarlock._core.tensors cimport MAX_RANK, dtype_of, is_signed, nbytes_of, shape_of
from oarlock._engines.segments cimport copy_padded, lod_tensor
from oarlock._engines.strided cimport packed

import numpy as np

from oarlock._core.errors import refusal, wrong_integers

cnp.import_array()

cdef str OP = "sequence_unpad"
cdef cnp.dtype INT64 = np.dtype(np.int64)


def sequence_unpad(x, length, *, out=None, profile="original"):
    """Join the first `length[i]` rows of each `x[i]` into a LoDTensor.

    `x` is [sequences, steps, ...], and `length` is int64.

    >>> sequence_unpad([[1, 9], [9, 9], [2, 3]], [1, 0, 2]).to_lists()
    [[1], [], [2, 3]]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray padded = as_tensor(OP, "x", x), lengths = as_indices(OP, "length", length)
    check(padded, lengths)
    cdef cnp.ndarray offsets = offsets_from(packed(lengths), padded.shape[1])
    cdef cnp.npy_intp[MAX_RANK] shape
    shape[0], shape[1] = (<int64_t*>offsets.data)[padded.shape[0]], 1
    for axis in range(2, padded.ndim):
        shape[axis - 1] = padded.shape[axis]
    cdef int rank = max(padded.ndim - 1, 2)
    result = new_result(OP, rank, shape, dtype_of(padded), out, (padded, lengths))
    if nbytes_of(result):
        copy_padded(packed(padded), result, offsets, None)
    return lod_tensor(result, (offsets,))


cdef int check(cnp.ndarray x, cnp.ndarray length) except -1:
    if x.ndim < 2:
        detail = f"x has shape {shape_of(x)}, but must be [sequences, steps, ...]"
        raise refusal(OP, "rank_at_least_two", detail)
    if length.ndim != 1 or length.shape[0] != x.shape[0]:
        detail = f"length has shape {shape_of(length)}, but must be ({x.shape[0]},)"
        raise refusal(OP, "length_shape", detail)
    if not is_signed(length, 8):
        raise refusal(OP, "length_int64", wrong_integers("length", length.descr, "int64"))
    return 0


cdef cnp.ndarray offsets_from(cnp.ndarray lengths, int64_t steps):
    cdef cnp.npy_intp count = lengths.shape[0] + 1, too_long = -1, i
    cdef cnp.ndarray offsets = new_array(1, &count, INT64)
    cdef int64_t* ends = <int64_t*>offsets.data
    cdef int64_t length, excess = 0
    cdef bint overflowed = False
    ends[0] = 0
    for i in range(count - 1):
        length = read_once(<any_int64*>lengths.data + i)
        if length < 0:
            detail = f"length[{i}] is {length}, but cannot be negative"
            raise refusal(OP, "length_not_negative", detail)
        if length > steps and too_long < 0:
            too_long, excess = i, length
        overflowed |= add_overflows(ends[i], length, &ends[i + 1])
    if too_long >= 0:
        detail = f"length[{too_long}] is {excess}, but x has only {steps} steps"
        raise refusal(OP, "length_within_steps", detail)
    if overflowed:  # only with items of no bytes
        raise refusal(OP, "call.result_fits", "the lengths add up to 2**63 or more")
    return offsets
