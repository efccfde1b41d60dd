"""The operators with an index for each item: it gives the place on one axis, and its own position
gives those on the others."""

cimport numpy as cnp

from oarlock._core.arguments cimport (
    as_flag, as_indices, as_integer, as_profile, as_tensor, follows_3_3
)
from oarlock._core.results cimport new_result
from oarlock._core.sizes cimport axis_among
from oarlock._core.tensors cimport dtype_of, shape_of, size_of
from oarlock._engines.along cimport ADD_UP, LOCATE, PUT_ITEM, TAKE_ITEM, Action, visit
from oarlock._engines.gradients cimport check_gradient, forward_refusal
from oarlock._engines.indices cimport (
    NO_PADDING,
    BadIndex,
    Lookup,
    check_index_dtype,
    describe,
    why_outside,
)
from oarlock._engines.strided cimport native, packed
from oarlock._engines.writes cimport (
    ADD,
    check_same_dtype,
    check_summable,
    copy_of,
    new_offsets,
    write_rows,
    zeros_like,
)

import reprlib

from oarlock._core.errors import OperatorError, OutOfRangeError, refusal

cnp.import_array()

cdef str TAKE = "take_along_axis", PUT = "put_along_axis", SAMPLE = "index_sample"
cdef str GRAD = "take_along_axis_grad"


def take_along_axis(x, index, axis, *, out=None, profile="original"):
    """For each index, the item of `x` at its own position, but at that index along `axis`.

    `index` does not broadcast. From paddle-3.3 on, a negative one counts from the end.

    >>> take_along_axis([[1, 2, 3], [4, 5, 6]], [[2], [0]], 1).tolist()
    [[3], [4]]
    """
    cdef bint from_end = follows_3_3(TAKE, profile)
    cdef cnp.ndarray source = as_tensor(TAKE, "x", x), indices = as_indices(TAKE, "index", index)
    cdef Lookup lookup = take_lookup(source, indices, axis, from_end)
    result = new_result(TAKE, indices.ndim, indices.shape, dtype_of(source), out, (source, indices))
    return visited(TAKE, TAKE_ITEM, native(source), indices, lookup, result)


def take_along_axis_grad(x, index, out_grad, axis, *, out=None, profile="original"):
    """Add each item of `out_grad` to the one that was taken, in zeros shaped like `x`.

    >>> take_along_axis_grad([[0, 0, 0]], [[2, 2]], [[1, 2]], 1).tolist()
    [[0, 0, 3]]
    """
    cdef bint from_end = follows_3_3(GRAD, profile)
    cdef cnp.ndarray source = as_tensor(GRAD, "x", x), indices = as_indices(GRAD, "index", index)
    cdef cnp.ndarray grad = as_tensor(GRAD, "out_grad", out_grad)
    cdef Lookup lookup
    try:
        lookup = take_lookup(source, indices, axis, from_end)
        try:
            check_gradient(GRAD, source, grad, shape_of(indices), True)
            result = zeros_like(GRAD, source, out, (source, indices, grad))
        except OperatorError:
            item_offsets(TAKE, source, indices, lookup)  # a bad index is the earlier fault
            raise
        write_items(TAKE, result, indices, lookup, grad, True)
    except OperatorError as error:
        raise error if error.rule.startswith(GRAD) else forward_refusal(GRAD, error) from None
    return result


def put_along_axis(x, index, value, axis, reduce="assign", *, out=None, profile="original"):
    """A copy of `x`, with each item of `value` where take_along_axis would take it from.

    Of several for one place the last stays. If `reduce` is "add", all are added to it.

    >>> put_along_axis([[1, 2, 3], [4, 5, 6]], [[2], [0]], [[10], [20]], 1, "add").tolist()
    [[1, 2, 13], [24, 5, 6]]
    """
    cdef bint from_end = follows_3_3(PUT, profile)
    cdef cnp.ndarray source = as_tensor(PUT, "x", x), indices = as_indices(PUT, "index", index)
    cdef cnp.ndarray given = as_tensor(PUT, "value", value)
    along = as_integer(PUT, "axis", axis)
    if not isinstance(reduce, str) or reduce not in ("assign", "add"):
        detail = f'reduce is {reprlib.repr(reduce)}, but must be "assign" or "add"'
        raise refusal(PUT, "reduce_known", detail)
    check_same_dtype(PUT, "same_dtype", "value", given, source)
    if reduce == "add":
        check_summable(PUT, "x", source)
    values = part_for(given, indices)
    cdef Lookup lookup = lookup_for(PUT, source, indices, along, from_end)
    try:
        result = copy_of(PUT, source, out, (source, indices, given))
    except OperatorError:
        item_offsets(PUT, source, indices, lookup)  # a bad index is the earlier fault
        raise
    write_items(PUT, result, indices, lookup, values, reduce == "add")
    return result


def _put_node(reduce="assign", include_self=True, **others):
    if not as_flag(PUT, "Include_self", include_self) and str(reduce) == "add":
        reduce = "add without x"
    return put_along_axis(reduce=reduce, **others)


def index_sample(x, index, *, out=None, profile="original"):
    """From each row of the matrix `x`, the items that the same row of `index` names.

    >>> index_sample([[1, 2, 3], [4, 5, 6]], [[2, 2], [0, 1]]).tolist()
    [[3, 3], [4, 5]]
    """
    as_profile(SAMPLE, profile)
    cdef cnp.ndarray source = as_tensor(SAMPLE, "x", x)
    cdef cnp.ndarray indices = as_indices(SAMPLE, "index", index)
    if source.ndim != 2 or indices.ndim != 2:
        detail = f"x has rank {source.ndim} and index {indices.ndim}, but both must have rank 2"
        raise refusal(SAMPLE, "rank_two", detail)
    if indices.shape[0] != source.shape[0]:
        detail = f"index has {indices.shape[0]} rows, but x has {source.shape[0]}"
        raise refusal(SAMPLE, "same_rows", detail)
    check_index_dtype(SAMPLE, indices)
    cdef Lookup lookup = Lookup(1, 1, False, NO_PADDING)
    result = new_result(SAMPLE, 2, indices.shape, dtype_of(source), out, (source, indices))
    cdef BadIndex bad = visit(TAKE_ITEM, native(source), indices, lookup, result)
    if bad.position >= 0:
        reason = "cannot be negative" if bad.value < 0 else f"x has {source.shape[1]} columns"
        raise refusal(SAMPLE, "index_in_range", f"{describe('index', indices, bad)}, but {reason}")
    return result


cdef Lookup take_lookup(cnp.ndarray x, cnp.ndarray index, axis, bint from_end) except *:
    along = as_integer(TAKE, "axis", axis)
    if x.ndim == 0 or index.ndim == 0:
        detail = f"x has rank {x.ndim} and index {index.ndim}, but each needs an axis"
        raise refusal(TAKE, "has_axes", detail)
    return lookup_for(TAKE, x, index, along, from_end)


cdef Lookup lookup_for(str op, cnp.ndarray x, cnp.ndarray index, axis, bint from_end) except *:
    if index.ndim != x.ndim:
        raise refusal(op, "same_rank", f"index has rank {index.ndim}, but x has rank {x.ndim}")
    cdef int along = axis_among(op, "axis", axis, x.ndim)
    for other in range(x.ndim):
        if other != along and index.shape[other] > x.shape[other]:
            detail = f"index has shape {shape_of(index)}, but x has {shape_of(x)}"
            raise refusal(op, "index_within_x", f"{detail}, which is less on axis {other}")
    check_index_dtype(op, index)
    return Lookup(along, 1, from_end, NO_PADDING)


cdef cnp.ndarray part_for(cnp.ndarray value, cnp.ndarray index):
    """The items of `value` that have an index."""
    cdef tuple own = shape_of(value), wanted = shape_of(index)
    if own == wanted:
        return value
    if len(own) != len(wanted) or any([size < least for size, least in zip(own, wanted)]):
        detail = f"value has shape {own}, but must have at least the sizes of index, {wanted}"
        raise refusal(PUT, "value_covers_index", detail)
    return value[tuple(map(slice, wanted))]


cdef cnp.ndarray visited(
    str op, Action action, cnp.ndarray x, cnp.ndarray index, Lookup lookup, cnp.ndarray own
):
    """Returns `own`."""
    cdef BadIndex bad = visit(action, x, index, lookup, own)
    if bad.position >= 0:
        raise refusal(op, "index_in_range", why_outside(x, index, lookup, bad), OutOfRangeError)
    return own


cdef cnp.ndarray item_offsets(str op, cnp.ndarray x, cnp.ndarray index, Lookup lookup):
    return visited(op, LOCATE, x, index, lookup, new_offsets(size_of(index)))


cdef int write_items(
    str op, cnp.ndarray result, cnp.ndarray index, Lookup lookup, cnp.ndarray values, bint adds
) except -1:
    if adds and cnp.PyArray_ITEMSIZE(result) == 2:  # whose sums are held in float32
        return write_rows(result, 0, 1, item_offsets(op, result, index, lookup), values, ADD)
    visited(op, ADD_UP if adds else PUT_ITEM, result, index, lookup, packed(values))
    return 0
