"""What the refusal of an index says. indices.pxd reads and checks them."""

cimport numpy as cnp

from oarlock._core.tensors cimport is_signed

from oarlock._core.errors import refusal, wrong_integers
from oarlock._core.profiles import PADDLE_3_3

cnp.import_array()


cdef int check_index_dtype(str op, cnp.ndarray index) except -1:
    if not (is_signed(index, 8) or is_signed(index, 4)):
        raise refusal(op, "index_dtype", wrong_integers("index", index.descr, "int32 or int64"))
    return 0


cdef str describe(str name, cnp.ndarray index, BadIndex bad):
    """Such as "index[1, 0] is 7"."""
    cdef Py_ssize_t rest = bad.position
    cdef list place = []
    for axis in range(index.ndim - 1, -1, -1):
        place.insert(0, str(rest % index.shape[axis]))
        rest //= index.shape[axis]
    return f"{name}[{', '.join(place)}] is {bad.value}" if place else f"{name} is {bad.value}"


cdef str why_outside(cnp.ndarray x, cnp.ndarray index, Lookup lookup, BadIndex bad):
    cdef int axis = lookup.axis + bad.position % lookup.depth
    reason = f"axis {axis} of x has size {x.shape[axis]}"
    if bad.value < 0 and not lookup.from_end:
        reason = "an index cannot be negative"
        reason += PADDLE_3_3.allows_that * (bad.value >= -x.shape[axis])
    return f"{describe('index', index, bad)}, but {reason}"


cdef Lookup tuples_lookup(str op, cnp.ndarray x, cnp.ndarray index, bint from_end) except *:
    """For an index whose last axis holds tuples, under index_rank and depth_within_rank."""
    if index.ndim == 0:
        raise refusal(op, "index_rank", "index has rank 0, but needs an axis for its tuples")
    cdef Py_ssize_t depth = index.shape[index.ndim - 1]
    if depth > x.ndim:
        detail = f"index has tuples of length {depth}, but x has rank {x.ndim}"
        raise refusal(op, "depth_within_rank", detail)
    return Lookup(0, depth, from_end, NO_PADDING)


cdef str why_no_row(cnp.ndarray weight, cnp.ndarray ids, BadIndex bad):
    reason = "an id cannot be negative" if bad.value < 0 else f"weight has {len(weight)} rows"
    return f"{describe('ids', ids, bad)}, but {reason}"
