"""index_select: gather, under other rules."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_indices, as_integer, as_tensor, follows_3_3
from oarlock._core.sizes cimport axis_among
from oarlock._core.tensors cimport shape_of
from oarlock._engines.indices cimport NO_PADDING, Lookup
from oarlock._engines.lod cimport has_lod, passing_lod
from oarlock._engines.rows cimport gathered

from oarlock._core.errors import InvalidArgumentError, OutOfRangeError, refusal
from oarlock._core.profiles import PADDLE_3_3

cnp.import_array()

cdef str OP = "index_select"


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
    cdef int64_t given_axis = as_integer(OP, "axis", axis)
    cdef int along = axis_among(OP, "axis", given_axis, source.ndim, OutOfRangeError)
    if not (indices.ndim == 1 or indices.ndim == 2 and indices.shape[1] == 1):
        detail = f"index has shape {shape_of(indices)}, but must be (n,) or (n, 1)"
        raise refusal(OP, "index_shape", detail)
    if indices.shape[0] == 0 and not is_from_3_3:
        detail = "index is empty, but needs at least one entry" + PADDLE_3_3.allows_that
        raise refusal(OP, "index_not_empty", detail)
    cdef Lookup lookup = Lookup(along, 1, is_from_3_3, NO_PADDING)
    return gathered(OP, source, indices, lookup, 1, indices.shape, out, InvalidArgumentError)
