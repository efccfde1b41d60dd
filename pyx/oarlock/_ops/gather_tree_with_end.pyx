"""gather_tree_with_end: gather_tree's walk, which each batch joins at its own last step."""

cimport numpy as cnp
from libc.stdint cimport INT32_MAX, INT32_MIN, int64_t

from oarlock._core.arguments cimport as_indices, as_integer, as_integers, as_profile
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of, is_signed, shape_of
from oarlock._engines.beams cimport follow_beams

from oarlock._core.errors import conversion, refusal, wrong_integers

cnp.import_array()

cdef str OP = "gather_tree_with_end"


def gather_tree_with_end(ids, parents, lengths, end_token, *, out=None, profile="original"):
    """Follow the beams of batch b back from step `lengths[b] - 1`, or from the last if it is past.

    Later steps hold `end_token`, and so do those after the first `end_token` on a beam's path.
    `ids` and `parents` are [steps, batch, width], int32 or int64.

    >>> ids, parents = [[[1, 2]], [[3, 4]], [[0, 0]]], [[[0, 0]], [[0, 1]], [[0, 0]]]
    >>> gather_tree_with_end(ids, parents, [2], 9)[:, 0].T.tolist()
    [[1, 3, 9], [2, 4, 9]]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray all_ids = as_indices(OP, "ids", ids)
    cdef cnp.ndarray all_parents = as_indices(OP, "parents", parents)
    cdef cnp.ndarray given_lengths = as_indices(OP, "lengths", lengths)
    cdef int64_t end = as_integer(OP, "end_token", end_token)
    check_dtypes(all_ids, all_parents, given_lengths, end)
    check_shapes(all_ids, all_parents, given_lengths)
    inputs = all_ids, all_parents, given_lengths
    result = new_result(OP, 3, all_ids.shape, dtype_of(all_ids), out, inputs)
    follow_beams(OP, result, all_ids, all_parents, copy_lengths(given_lengths), end)
    return result


cdef int check_dtypes(
    cnp.ndarray ids, cnp.ndarray parents, cnp.ndarray lengths, int64_t end
) except -1:
    if not (is_signed(ids, 8) or is_signed(ids, 4)):
        raise refusal(OP, "dtype", wrong_integers("ids", ids.descr, "int32 or int64"))
    if not (is_signed(lengths, 8) or is_signed(lengths, 4)):
        detail = wrong_integers("lengths", lengths.descr, "int32 or int64")
        raise refusal(OP, "lengths_dtype", detail)
    if is_signed(ids, 4) and not INT32_MIN <= end <= INT32_MAX:
        raise refusal(OP, "end_token_fits", f"end_token is {end}, but must fit the int32 of ids")
    if not is_signed(parents, cnp.PyArray_ITEMSIZE(ids)):
        advice = f"use {conversion('parents', dtype_of(ids))}"
        detail = f"parents is {parents.descr}, but ids is {ids.descr}: {advice}"
        raise refusal(OP, "same_dtype", detail)
    return 0


cdef int check_shapes(cnp.ndarray ids, cnp.ndarray parents, cnp.ndarray lengths) except -1:
    if ids.ndim != 3:
        detail = f"ids has shape {shape_of(ids)}, but must be [steps, batch, width]"
        raise refusal(OP, "rank_three", detail)
    if not cnp.PyArray_SAMESHAPE(ids, parents):
        detail = f"parents has shape {shape_of(parents)}, but ids has shape {shape_of(ids)}"
        raise refusal(OP, "same_shape", detail)
    if lengths.ndim != 1 or lengths.shape[0] != ids.shape[1]:
        detail = f"lengths has shape {shape_of(lengths)}, but must be ({ids.shape[1]},)"
        raise refusal(OP, "lengths_shape", detail)
    return 0


cdef cnp.ndarray copy_lengths(cnp.ndarray given):
    cdef cnp.ndarray copied = as_integers(OP, "lengths", given)
    cdef const int64_t* lengths = <int64_t*>copied.data
    cdef Py_ssize_t batch
    for batch in range(copied.shape[0]):
        if lengths[batch] < 0:
            detail = f"lengths[{batch}] is {lengths[batch]}, but cannot be negative"
            raise refusal(OP, "length_not_negative", detail)
    return copied
