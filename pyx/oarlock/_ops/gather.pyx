"""gather: takes rows along one axis."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_indices, as_integer, as_tensor, follows_3_3
from oarlock._core.sizes cimport axis_among
from oarlock._core.tensors cimport shape_of, size_of
from oarlock._engines.gradients cimport forward_refusal, rows_gradient
from oarlock._engines.indices cimport NO_PADDING, Lookup
from oarlock._engines.lod cimport has_lod, passing_lod
from oarlock._engines.rows cimport gathered

from oarlock._core.errors import OperatorError, OutOfRangeError, refusal
from oarlock._core.profiles import PADDLE_3_3

cnp.import_array()

cdef str OP = "gather", GRAD = "gather_grad"


def gather(x, index, axis=0, *, out=None, profile="original"):
    """Take the slices of `x` that `index` names along `axis`. A 0-d index removes the axis.

    From paddle-3.3 on, a negative index counts from the end.

    >>> gather([[1, 2], [3, 4], [5, 6]], [2, 0, 2]).tolist()
    [[5, 6], [1, 2], [5, 6]]
    """
    cdef bint is_from_3_3 = follows_3_3(OP, profile)
    if has_lod(x):
        return passing_lod(OP, gather, (x, index, axis), out, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x), indices = as_indices(OP, "index", index)
    cdef Lookup lookup = lookup_for(source, indices, axis, is_from_3_3)
    cdef cnp.npy_intp count = size_of(indices)
    return gathered(OP, source, indices, lookup, indices.ndim > 0, &count, out, OutOfRangeError)


def gather_grad(x, index, out_grad, axis=0, *, out=None, profile="original"):
    """Add each slice of `out_grad` to the one that gather took, in zeros shaped like `x`.

    >>> gather_grad([0, 0, 0], [2, 0, 2], [1, 2, 3]).tolist()
    [2, 0, 4]
    """
    cdef bint is_from_3_3 = follows_3_3(GRAD, profile)
    cdef cnp.ndarray source = as_tensor(GRAD, "x", x), indices = as_indices(GRAD, "index", index)
    cdef cnp.ndarray grad = as_tensor(GRAD, "out_grad", out_grad)
    try:
        lookup = lookup_for(source, indices, axis, is_from_3_3)
    except OperatorError as error:
        raise forward_refusal(GRAD, error) from None
    taken = (size_of(indices),) if indices.ndim else ()
    return rows_gradient(GRAD, source, indices, lookup, taken, grad, out)


cdef inline Lookup lookup_for(cnp.ndarray x, cnp.ndarray index, axis, bint is_from_3_3) except *:
    cdef int64_t given_axis = as_integer(OP, "axis", 0 if axis is None else axis)
    cdef Py_ssize_t width = index.shape[1] if index.ndim == 2 else 1
    if index.ndim > 2 or width > 1 or width == 0 and not is_from_3_3:
        detail = f"index has shape {shape_of(index)}, but must be (), (n,) or (n, 1)"
        raise refusal(OP, "index_shape", detail + PADDLE_3_3.allows_that * (width == 0))
    cdef int along = axis_among(OP, "axis", given_axis, x.ndim, OutOfRangeError)
    return Lookup(along, 1, is_from_3_3, NO_PADDING)
