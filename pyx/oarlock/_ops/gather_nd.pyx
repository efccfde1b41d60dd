"""gather_nd: takes rows by tuples of indices into the leading axes."""

cimport numpy as cnp

from oarlock._core.arguments cimport as_indices, as_tensor, follows_3_3
from oarlock._core.tensors cimport shape_of
from oarlock._engines.gradients cimport forward_refusal, rows_gradient
from oarlock._engines.indices cimport Lookup, tuples_lookup
from oarlock._engines.lod cimport has_lod, passing_lod
from oarlock._engines.rows cimport gathered

from oarlock._core.errors import InvalidArgumentError, OperatorError

cnp.import_array()

cdef str OP = "gather_nd", GRAD = "gather_nd_grad"


def gather_nd(x, index, *, out=None, profile="original"):
    """Take the slice `x[tuple]` for each tuple of indices along the last axis of `index`.

    From paddle-3.3 on, a negative index counts from the end.

    >>> gather_nd([[1, 2], [3, 4], [5, 6]], [[2, 0], [0, 1]]).tolist()
    [5, 2]
    """
    cdef bint from_end = follows_3_3(OP, profile)
    if has_lod(x):
        return passing_lod(OP, gather_nd, (x, index), out, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x), indices = as_indices(OP, "index", index)
    cdef Lookup lookup = tuples_lookup(OP, source, indices, from_end)
    cdef int rank = indices.ndim - 1
    return gathered(OP, source, indices, lookup, rank, indices.shape, out, InvalidArgumentError)


def gather_nd_grad(x, index, out_grad, *, out=None, profile="original"):
    """Add each slice of `out_grad` to the one that gather_nd took, in zeros shaped like `x`.

    >>> gather_nd_grad([[0, 0], [0, 0]], [[1, 0], [1, 0]], [1, 2]).tolist()
    [[0, 0], [3, 0]]
    """
    cdef bint from_end = follows_3_3(GRAD, profile)
    cdef cnp.ndarray source = as_tensor(GRAD, "x", x), indices = as_indices(GRAD, "index", index)
    cdef cnp.ndarray grad = as_tensor(GRAD, "out_grad", out_grad)
    try:
        lookup = tuples_lookup(OP, source, indices, from_end)
    except OperatorError as error:
        raise forward_refusal(GRAD, error) from None
    taken = shape_of(indices)[:indices.ndim - 1]
    return rows_gradient(GRAD, source, indices, lookup, taken, grad, out)
