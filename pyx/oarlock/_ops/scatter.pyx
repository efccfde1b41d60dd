"""scatter: a copy of x, into which rows are written by index."""

cimport numpy as cnp

from oarlock._core.arguments cimport as_flag, as_indices, as_tensor, follows_3_3
from oarlock._core.tensors cimport shape_of, size_of
from oarlock._engines.indices cimport NO_PADDING, Lookup
from oarlock._engines.writes cimport (
    ASSIGN,
    CLEAR_AND_ADD,
    check_same_dtype,
    check_summable,
    checked_offsets,
    copy_of,
    items_from,
    write_rows,
)

from oarlock._core.errors import OutOfRangeError, refusal
from oarlock._core.profiles import PADDLE_3_3

cnp.import_array()

cdef str OP = "scatter"


def scatter(x, index, updates, overwrite=True, *, out=None, profile="original"):
    """A copy of `x` whose row `index[i]` is `updates[i]`. Of several for one row, the last stays.

    Without `overwrite`, a row that is named becomes the sum of its updates.

    >>> scatter([1, 2, 3], [2, 0, 2], [7, 8, 9]).tolist()
    [8, 2, 9]
    >>> scatter([1, 2, 3], [2, 0, 2], [7, 8, 9], overwrite=False).tolist()
    [8, 2, 16]
    """
    cdef bint is_from_3_3 = follows_3_3(OP, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x), indices = as_indices(OP, "index", index)
    cdef cnp.ndarray rows = as_tensor(OP, "updates", updates)
    cdef bint replaces = as_flag(OP, "overwrite", overwrite)
    check_shapes(source, indices, rows, is_from_3_3)
    check_same_dtype(OP, "same_dtype", "updates", rows, source)
    if not replaces:
        check_summable(OP, "x", source)
    cdef Lookup lookup = Lookup(0, 1, is_from_3_3, NO_PADDING)
    offsets = checked_offsets(OP, source, indices, lookup, OutOfRangeError)
    result = copy_of(OP, source, out, (source, indices, rows))
    cdef Py_ssize_t width = items_from(source, 1)
    write_rows(result, 0, width, offsets, rows, ASSIGN if replaces else CLEAR_AND_ADD)
    return result


cdef int check_shapes(
    cnp.ndarray x, cnp.ndarray index, cnp.ndarray updates, bint allows_more
) except -1:
    if x.ndim == 0:
        raise refusal(OP, "has_rows", "x has rank 0, but needs an axis for its rows")
    if index.ndim > 2 or index.ndim == 2 and index.shape[1] != 1:
        detail = f"index has shape {shape_of(index)}, but must be (), (n,) or (n, 1)"
        raise refusal(OP, "index_shape", detail)
    cdef bint is_list = index.ndim > 0
    cdef Py_ssize_t count = size_of(index)
    rule = hint = ""
    if updates.ndim != x.ndim - 1 + is_list:
        rule = "updates_rank"
    elif is_list and updates.shape[0] != count and not (allows_more and updates.shape[0] > count):
        rule, hint = "updates_count", PADDLE_3_3.allows_that * (updates.shape[0] > count)
    elif not cnp.PyArray_CompareLists(updates.shape + <int>is_list, x.shape + 1, x.ndim - 1):
        rule = "row_shape" if is_list else "lone_row_shape"
    else:
        return 0
    wanted = (count,) * is_list + shape_of(x)[1:]
    raise refusal(OP, rule, f"updates has shape {shape_of(updates)}, but must be {wanted}{hint}")
