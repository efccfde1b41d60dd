"""scatter_nd_add: a copy of x, to which rows are added by tuples of indices."""

cimport numpy as cnp

from oarlock._core.arguments cimport as_indices, as_tensor, follows_3_3
from oarlock._core.tensors cimport shape_of
from oarlock._engines.indices cimport Lookup, tuples_lookup
from oarlock._engines.writes cimport (
    ADD,
    check_same_dtype,
    check_summable,
    checked_offsets,
    copy_of,
    items_from,
    write_rows,
)

from oarlock._core.errors import OutOfRangeError, refusal

cnp.import_array()

cdef str OP = "scatter_nd_add"


def scatter_nd_add(x, index, updates, *, out=None, profile="original"):
    """A copy of `x`, with an update added to `x[tuple]` for each tuple on the last axis of `index`.

    >>> scatter_nd_add([[1, 2], [3, 4]], [[1, 0], [1, 0]], [10, 20]).tolist()
    [[1, 2], [33, 4]]
    """
    cdef bint from_end = follows_3_3(OP, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x), indices = as_indices(OP, "index", index)
    cdef cnp.ndarray rows = as_tensor(OP, "updates", updates)
    cdef Lookup lookup = tuples_lookup(OP, source, indices, from_end)
    cdef tuple wanted = shape_of(indices)[:indices.ndim - 1] + shape_of(source)[lookup.depth:]
    if shape_of(rows) != wanted:
        detail = f"updates has shape {shape_of(rows)}, but must be {wanted}"
        raise refusal(OP, "updates_shape", detail)
    check_same_dtype(OP, "same_dtype", "updates", rows, source)
    check_summable(OP, "x", source)
    offsets = checked_offsets(OP, source, indices, lookup, OutOfRangeError)
    result = copy_of(OP, source, out, (source, indices, rows))
    write_rows(result, 0, items_from(source, lookup.depth), offsets, rows, ADD)
    return result
