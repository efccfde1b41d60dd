"""gather_nd: takes rows by tuples of indices into the leading axes."""

cimport numpy as cnp

from oarlock._core.arguments cimport as_indices, as_tensor, follows_3_3
from oarlock._engines.indices cimport NO_PADDING, Lookup
from oarlock._engines.lod cimport has_lod, passing_lod
from oarlock._engines.rows cimport gathered

from oarlock._core.errors import InvalidArgumentError, refusal

cnp.import_array()

cdef str OP = "gather_nd"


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
    if indices.ndim == 0:
        raise refusal(OP, "index_rank", "index has rank 0, but needs an axis for its tuples")
    cdef int rank = indices.ndim - 1
    if indices.shape[rank] > source.ndim:
        detail = f"index has tuples of length {indices.shape[rank]}, but x has rank {source.ndim}"
        raise refusal(OP, "depth_within_rank", detail)
    cdef Lookup lookup = Lookup(0, indices.shape[rank], from_end, NO_PADDING)
    return gathered(OP, source, indices, lookup, rank, indices.shape, out, InvalidArgumentError)
