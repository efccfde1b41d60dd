"""sequence_pad: a ragged batch as a rectangle, and its lengths."""

cimport numpy as cnp
from libc.stdint cimport INT32_MAX, INT32_MIN, int64_t

from oarlock._core.arguments cimport as_integer, as_profile, as_tensor
from oarlock._core.results cimport new_array, new_result
from oarlock._core.tensors cimport MAX_RANK, dtype_of, nbytes_of, same_dtype, shape_of, size_of
from oarlock._engines.segments cimport (
    as_batch,
    check_lod_given,
    check_rows,
    copy_padded,
    last_offset,
)
from oarlock._engines.strided cimport packed

from oarlock._core.errors import NotFoundError, refusal

cnp.import_array()

cdef str OP = "sequence_pad"


def sequence_pad(x, pad_value, padded_length=-1, *, profile="original"):
    """Pad each sequence of the LoDTensor `x` to one length. Returns them, and their own lengths.

    `pad_value` is one item or one row, in the dtype of `x`. A `padded_length` of -1 stands for the
    longest sequence's.

    >>> padded, length = sequence_pad(LoDTensor([[1], [2], [3]], [[0, 1, 3]]), 9)
    >>> padded[:, :, 0].tolist(), length.tolist()
    ([[1, 9], [2, 3]], [1, 2])
    """
    as_profile(OP, profile)
    cdef cnp.ndarray data, pad = as_tensor(OP, "pad_value", pad_value)
    cdef tuple lod
    data, lod, _ = as_batch(OP, x, False)
    cdef int64_t steps = as_integer(OP, "padded_length", padded_length)
    if not INT32_MIN <= steps <= INT32_MAX:
        raise refusal(OP, "length_fits_int32", f"padded_length is {steps}, but must fit 32 bits")
    check_shapes(data, pad)
    check_lod(data, lod)

    cdef cnp.ndarray offsets = lod[0]
    cdef cnp.npy_intp[MAX_RANK + 1] shape
    shape[0] = size_of(offsets) - 1
    cdef cnp.ndarray length = new_array(1, shape, offsets.descr)
    shape[1] = fill_lengths(<int64_t*>length.data, <int64_t*>offsets.data, shape[0], steps)
    if not same_dtype(pad, data):
        advice = f"use np.asarray(pad_value, {str(dtype_of(data))!r})"
        detail = f"pad_value is {pad.descr}, but x is {data.descr}: {advice}"
        raise refusal(OP, "same_dtype", detail)
    for axis in range(1, data.ndim):
        shape[axis + 1] = data.shape[axis]
    result = new_result(OP, data.ndim + 1, shape, dtype_of(data), None, None)
    if nbytes_of(result):
        copy_padded(result, packed(data), offsets, packed(pad))
    return result, length


cdef int check_shapes(cnp.ndarray data, cnp.ndarray pad) except -1:
    if data.ndim < 2:
        detail = f"x has shape {shape_of(data)}, but must have rank 2 or more: reshape it to [N, 1]"
        raise refusal(OP, "rank_at_least_two", detail)
    if (pad.ndim > 1 or size_of(pad) != 1) and shape_of(pad) != shape_of(data)[1:]:
        wanted = f"one item, or one row of shape {shape_of(data)[1:]}"
        raise refusal(OP, "pad_shape", f"pad_value has shape {shape_of(pad)}, but must be {wanted}")
    return 0


cdef int check_lod(cnp.ndarray data, tuple lod) except -1:
    check_lod_given(OP, lod, NotFoundError)
    cdef int64_t rows = last_offset(OP, lod, 0)
    if size_of(lod[0]) == 1:
        raise refusal(OP, "has_sequence", "x has no sequences, but needs at least one")
    check_rows(OP, data, rows, 0)
    if len(lod) > 1:
        raise refusal(OP, "one_level", f"the LoD has {len(lod)} levels, but must have one")
    return 0


cdef int64_t fill_lengths(
    int64_t* lengths, const int64_t* offsets, Py_ssize_t count, int64_t steps
) except -1:
    """Returns the length to pad to."""
    cdef Py_ssize_t i
    cdef int64_t longest = 0
    for i in range(count):
        lengths[i] = offsets[i + 1] - offsets[i]
        longest = max(longest, lengths[i])
    if steps != -1 and steps < longest:
        reason = f"must be -1 or at least {longest}, the length of the longest sequence"
        raise refusal(OP, "length_covers", f"padded_length is {steps}, but {reason}")
    return max(steps, longest)
