"""index_select: gather, under other rules."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_indices, as_integer, as_tensor, follows_3_3
from oarlock._core.sizes cimport axis_among
from oarlock._core.tensors cimport shape_of
from oarlock._engines.gradients cimport forward_refusal, rows_gradient
from oarlock._engines.indices cimport NO_PADDING, Lookup
from oarlock._engines.lod cimport has_lod, passing_lod
from oarlock._engines.rows cimport gathered

from oarlock._core.errors import InvalidArgumentError, OperatorError, OutOfRangeError, refusal
from oarlock._core.profiles import PADDLE_3_3

cnp.import_array()

cdef str OP = "index_select", GRAD = "index_select_grad"


def index_select(x, index, axis=0, *, out=None, profile="original"):
    """Take the slices of `x` that `index`, of shape (n,) or (n, 1), names along `axis`.

    From paddle-3.3 on, a negative index counts from the end.

    >>> index_select([[1, 2, 3], [4, 5, 6]], [2, 0], axis=1).tolist()
    [[3, 1], [6, 4]]
    """
    cdef bint is_from_3_3 = follows_3_3(OP, profile)
    if has_lod(x):
        return passing_lod(OP, index_select, (x, index, axis), out, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x), indices = as_indices(OP, "index", index)
    cdef Lookup lookup = lookup_for(source, indices, axis, is_from_3_3)
    return gathered(OP, source, indices, lookup, 1, indices.shape, out, InvalidArgumentError)


def index_select_grad(x, index, out_grad, axis=0, *, out=None, profile="original"):
    """Add each slice of `out_grad` to the one that was selected, in zeros shaped like `x`.

    >>> index_select_grad([[0, 0, 0]], [2, 2], [[1, 2]], axis=1).tolist()
    [[0, 0, 3]]
    """
    cdef bint is_from_3_3 = follows_3_3(GRAD, profile)
    cdef cnp.ndarray source = as_tensor(GRAD, "x", x), indices = as_indices(GRAD, "index", index)
    cdef cnp.ndarray grad = as_tensor(GRAD, "out_grad", out_grad)
    try:
        lookup = lookup_for(source, indices, axis, is_from_3_3)
    except OperatorError as error:
        raise forward_refusal(GRAD, error) from None
    return rows_gradient(GRAD, source, indices, lookup, shape_of(indices)[:1], grad, out)


cdef inline Lookup lookup_for(cnp.ndarray x, cnp.ndarray index, axis, bint is_from_3_3) except *:
    cdef int64_t given_axis = as_integer(OP, "axis", axis)
    cdef int along = axis_among(OP, "axis", given_axis, x.ndim, OutOfRangeError)
    if not (index.ndim == 1 or index.ndim == 2 and index.shape[1] == 1):
        detail = f"index has shape {shape_of(index)}, but must be (n,) or (n, 1)"
        raise refusal(OP, "index_shape", detail)
    if index.shape[0] == 0 and not is_from_3_3:
        detail = "index is empty, but needs at least one entry" + PADDLE_3_3.allows_that
        raise refusal(OP, "index_not_empty", detail)
    return Lookup(along, 1, is_from_3_3, NO_PADDING)
