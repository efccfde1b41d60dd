"""expand_v2: a strided copy whose source does not advance along the repeated axes."""

cimport numpy as cnp

from oarlock._core.arguments cimport as_profile, as_tensor
from oarlock._core.results cimport new_result
from oarlock._core.sizes cimport Sizes, as_sizes, with_entries
from oarlock._core.tensors cimport dtype_of, shape_of
from oarlock._engines.lod cimport has_lod, passing_lod
from oarlock._engines.strided cimport broadcast_into

from oarlock._core.errors import refusal
from oarlock._core.profiles import PADDLE_2_6, PADDLE_3_3

cnp.import_array()

cdef str OP = "expand_v2"


def expand_v2(x, shape, *, out=None, profile="original"):
    """Broadcast `x` to `shape`, aligned from the right, into new memory. -1 keeps a size.

    `shape` is a sequence of ints or one-element arrays, or a one-dimensional integer array.

    >>> expand_v2([[1], [2]], [-1, 3]).tolist()
    [[1, 1, 1], [2, 2, 2]]
    """
    release = as_profile(OP, profile)
    if has_lod(x):
        return passing_lod(OP, expand_v2, (x, shape), out, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x)
    cdef Sizes sizes = as_sizes(OP, "shape", shape, "shape_valid")
    resolve(source, sizes, release)
    inputs = None if out is None else with_entries((source, shape))
    result = new_result(OP, sizes.count, sizes.at, dtype_of(source), out, inputs)
    return broadcast_into(result, source, out is not None)


cdef int resolve(cnp.ndarray x, Sizes sizes, release) except -1:
    """Checks the sizes against x, and replaces each -1."""
    cdef Py_ssize_t rank = sizes.count, new_axes = rank - x.ndim, axis, size, own_size
    if new_axes < 0:
        raise refusal(
            OP, "shape_covers_rank", f"shape has length {rank}, but x has shape {shape_of(x)}"
        )
    for axis in range(rank):
        size = sizes.at[axis]
        own_size = 1 if axis < new_axes else x.shape[axis - new_axes]
        if size > 0:
            if own_size != 1 and own_size != size:
                reason = f"x has size {own_size} there, and only 1 can be expanded"
                raise sizes.bad_entry(axis, "size_matches", reason)
        elif size == 0:
            if own_size > 1:
                reason = f"x has size {own_size} there, and only 0 or 1 can become 0"
                raise sizes.bad_entry(axis, "size_not_zero", reason)
            if release < PADDLE_3_3:
                reason = "a size cannot be 0" + PADDLE_3_3.allows_that
                raise sizes.bad_entry(axis, "size_not_zero", reason)
        elif axis < new_axes:
            raise sizes.bad_entry(axis, "new_axis_positive", "a new axis needs a positive size")
        elif size == -1:
            sizes.at[axis] = own_size
        else:
            raise sizes.bad_entry(axis, "only_minus_one", "the only negative size is -1")
    if x.ndim == 0 and release < PADDLE_2_6:
        detail = "x has rank 0, but needs an axis" + PADDLE_2_6.allows_that
        raise refusal(OP, "rank_positive", detail)
    return 0
