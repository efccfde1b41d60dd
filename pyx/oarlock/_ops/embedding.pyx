"""embedding: takes the rows of a table, with zeros for the padding id."""

cimport numpy as cnp

from oarlock._core.arguments cimport as_indices, as_integer, as_profile, as_tensor
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport MAX_RANK, dtype_of, is_signed, shape_of
from oarlock._engines.gradients cimport check_gradient, forward_refusal
from oarlock._engines.indices cimport NO_PADDING, BadIndex, Lookup, why_no_row
from oarlock._engines.lod cimport has_lod, passing_lod
from oarlock._engines.rows cimport take_rows
from oarlock._engines.writes cimport ADD, row_offsets, write_rows, zeros_like

from oarlock._core.errors import OperatorError, UnimplementedError, refusal, wrong_integers

cnp.import_array()

cdef str OP = "embedding", GRAD = "embedding_grad"


def embedding(ids, weight, padding_idx=-1, *, out=None, profile="original"):
    """Replace each id with its row of `weight`, or with zeros if it equals `padding_idx`.

    A `padding_idx` of -1 or None means that there is none.

    >>> embedding([2, 0], [[1, 2], [3, 4], [5, 6]], padding_idx=0).tolist()
    [[5, 6], [0, 0]]
    """
    as_profile(OP, profile)
    if has_lod(ids):
        return passing_lod(OP, embedding, (ids, weight, padding_idx), out, profile)
    cdef cnp.ndarray indices = as_indices(OP, "ids", ids), table = as_tensor(OP, "weight", weight)
    cdef Lookup lookup = lookup_for(indices, table, padding_idx)
    cdef cnp.npy_intp[MAX_RANK + 1] shape
    for axis in range(indices.ndim):
        shape[axis] = indices.shape[axis]
    shape[indices.ndim] = table.shape[1]
    result = new_result(OP, indices.ndim + 1, shape, dtype_of(table), out, (indices, table))
    cdef BadIndex bad
    take_rows(result, table, indices, lookup, &bad)
    if bad.position >= 0:
        raise refusal(OP, "id_in_range", why_no_row(table, indices, bad))
    return result


def embedding_grad(ids, weight, out_grad, padding_idx=-1, *, out=None, profile="original"):
    """Add up the rows of `out_grad` by id, into a table shaped like `weight`. Padding adds nothing.

    >>> embedding_grad([2, 0, 2], [[0], [0], [0]], [[1], [2], [3]], padding_idx=0).tolist()
    [[0], [0], [4]]
    """
    as_profile(GRAD, profile)
    cdef cnp.ndarray indices = as_indices(GRAD, "ids", ids)
    cdef cnp.ndarray table = as_tensor(GRAD, "weight", weight)
    cdef cnp.ndarray grad = as_tensor(GRAD, "out_grad", out_grad)
    cdef BadIndex bad
    try:
        offsets = row_offsets(table, indices, lookup_for(indices, table, padding_idx), &bad)
        if bad.position >= 0:
            raise refusal(OP, "id_in_range", why_no_row(table, indices, bad))
    except OperatorError as error:
        raise forward_refusal(GRAD, error) from None
    check_gradient(GRAD, table, grad, shape_of(indices) + shape_of(table)[1:], True)
    result = zeros_like(GRAD, table, out, (indices, table, grad))
    write_rows(result, 0, table.shape[1], offsets, grad, ADD)
    return result


cdef inline Lookup lookup_for(cnp.ndarray indices, cnp.ndarray table, padding_idx) except *:
    cdef Lookup lookup = Lookup(0, 1, False, NO_PADDING)
    if padding_idx is not None:
        lookup.padding = as_integer(OP, "padding_idx", padding_idx)
    if table.ndim != 2:
        detail = f"weight has shape {shape_of(table)}, but must have rank 2"
        raise refusal(OP, "weight_rank_two", detail)
    if not (is_signed(indices, 8) or is_signed(indices, 4)):
        detail = wrong_integers("ids", indices.descr, "int32 or int64")
        raise refusal(OP, "ids_dtype", detail, UnimplementedError)
    return lookup
