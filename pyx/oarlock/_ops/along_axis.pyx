"""The operators with an index for each item: it gives the place on one axis, and its own position
gives those on the others."""

cimport numpy as cnp
from libc.string cimport memcpy

from oarlock._core.arguments cimport (
    as_flag, as_indices, as_integer, as_profile, as_tensor, follows_3_3
)
from oarlock._core.memory cimport Buffer, any_int32, any_int64, cut, items_of
from oarlock._core.results cimport new_result
from oarlock._core.sizes cimport axis_among
from oarlock._core.tensors cimport MAX_RANK, dtype_of, nbytes_of, shape_of, size_of
from oarlock._core.threads cimport MAX_THREADS, parts_for, run, share
from oarlock._engines.axes cimport Axis, Odometer, Offsets, add_axis, advance, seek
from oarlock._engines.gradients cimport check_gradient, forward_refusal
from oarlock._engines.indices cimport (
    NO_PADDING,
    BadIndex,
    Indices,
    Lookup,
    check_index_dtype,
    describe,
    find_offsets,
    open_indices,
    why_outside,
)
from oarlock._engines.picks cimport Picks, is_short, pick
from oarlock._engines.strided cimport native, packed
from oarlock._engines.writes cimport (
    ADD,
    ASSIGN,
    check_same_dtype,
    check_summable,
    copy_of,
    items_from,
    new_offsets,
    write_rows,
    zeros_like,
)

import reprlib

from oarlock._core.errors import OperatorError, OutOfRangeError, refusal

cnp.import_array()

cdef str TAKE = "take_along_axis", PUT = "put_along_axis", SAMPLE = "index_sample"
cdef str GRAD = "take_along_axis_grad"

cdef enum:
    BATCH = 1024  # indices

cdef struct Job:
    Indices indices
    Axis[MAX_RANK] axes  # of the index: merged, innermost first, and with the strides of x
    int rank
    Buffer target  # the items that are taken, or else their offsets
    const char* source  # NULL for offsets
    BadIndex[MAX_THREADS] bad  # the first in each part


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
    cdef BadIndex bad = fill(result, native(source), indices, lookup, True)
    if bad.position >= 0:
        raise outside(TAKE, source, indices, lookup, bad)
    return result


def take_along_axis_grad(x, index, out_grad, axis, *, out=None, profile="original"):
    """Add each item of `out_grad` to the one that was taken, in zeros shaped like `x`.

    >>> take_along_axis_grad([[0, 0, 0]], [[2, 2]], [[1, 2]], 1).tolist()
    [[0, 0, 3]]
    """
    cdef bint from_end = follows_3_3(GRAD, profile)
    cdef cnp.ndarray source = as_tensor(GRAD, "x", x), indices = as_indices(GRAD, "index", index)
    cdef cnp.ndarray grad = as_tensor(GRAD, "out_grad", out_grad)
    try:
        offsets = item_offsets(TAKE, source, indices, take_lookup(source, indices, axis, from_end))
    except OperatorError as error:
        raise forward_refusal(GRAD, error) from None
    check_gradient(GRAD, source, grad, shape_of(indices), True)
    result = zeros_like(GRAD, source, out, (source, indices, grad))
    write_rows(result, 0, 1, offsets, grad, ADD)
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
    offsets = item_offsets(PUT, source, indices, lookup_for(PUT, source, indices, along, from_end))
    result = copy_of(PUT, source, out, (source, indices, given))
    write_rows(result, 0, 1, offsets, values, ADD if reduce == "add" else ASSIGN)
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
    result = new_result(SAMPLE, 2, indices.shape, dtype_of(source), out, (source, indices))
    cdef BadIndex bad = fill(result, native(source), indices, Lookup(1, 1, False, NO_PADDING), True)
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


cdef outside(str op, cnp.ndarray x, cnp.ndarray index, Lookup lookup, BadIndex bad):
    return refusal(op, "index_in_range", why_outside(x, index, lookup, bad), OutOfRangeError)


cdef cnp.ndarray item_offsets(str op, cnp.ndarray x, cnp.ndarray index, Lookup lookup):
    """Where each item that `index` names would lie in a C-ordered `x`."""
    offsets = new_offsets(size_of(index))
    cdef BadIndex bad = fill(offsets, x, index, lookup, False)
    if bad.position >= 0:
        raise outside(op, x, index, lookup, bad)
    return offsets


cdef BadIndex fill(
    cnp.ndarray target, cnp.ndarray x, cnp.ndarray index, Lookup lookup, bint takes
) except *:
    """With the items that it `takes` from a native `x`, or else with their offsets."""
    cdef Job job
    cdef Py_ssize_t stride
    if size_of(index) == 0:
        return BadIndex(-1, 0)
    index = packed(index)
    open_indices(&job.indices, index, x, lookup, True)
    job.target, job.source = items_of(target), cnp.PyArray_BYTES(x) if takes else NULL
    job.axes[0], job.rank = Axis(1, 0, 0), 0
    for axis in range(x.ndim - 1, -1, -1):
        stride = x.strides[axis] if takes else items_from(x, axis + 1)
        if axis == lookup.axis:
            job.indices.strides[0], stride = stride, 0
        job.rank = add_axis(job.axes, job.rank, Axis(index.shape[axis], 0, stride))
    cdef Py_ssize_t work = 2 * nbytes_of(target) + nbytes_of(index)
    cdef int parts = parts_for(work, size_of(index)), part
    for part in range(parts):
        job.bad[part].position = -1
    run(fill_part, &job, parts, work)
    for part in range(parts):
        if job.bad[part].position >= 0:
            return job.bad[part]
    return BadIndex(-1, 0)


cdef void fill_part(void* shared, int part, int parts) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef Py_ssize_t first = share(job.target.length, part, parts)
    cdef Py_ssize_t stop = share(job.target.length, part + 1, parts), count, i
    cdef Py_ssize_t size = job.target.itemsize
    cdef Py_ssize_t[BATCH] own
    cdef Py_ssize_t* offsets
    while first < stop:
        count = min(<Py_ssize_t>BATCH, stop - first)
        target = cut(job.target, first, count)
        if job.source and is_short(size) and take_in_lines(job, first, count, target):
            first += count
            continue
        offsets = &own[0] if job.source else <Py_ssize_t*>target
        if not find_offsets(&job.indices, first, count, offsets, &job.bad[part]):
            return
        add_positions(job, first, count, offsets)
        if job.source and is_short(size):
            pick(Picks(target, size, job.source, count, size, 0, 1), <any_int64*>offsets, False)
        elif job.source:
            for i in range(count):
                memcpy(target + i * size, job.source + offsets[i], size)
        first += count


cdef inline bint take_in_lines(
    const Job* job, Py_ssize_t first, Py_ssize_t count, char* target
) noexcept nogil:
    """In one pass, where each innermost line picks from one line of x.

    False if they do not, or at an index that is negative or out of range.
    """
    cdef Py_ssize_t[MAX_RANK] position
    cdef Odometer lines = Odometer(&job.axes[0], &position[0], 1, job.rank, 1)
    cdef Axis inner = job.axes[0]
    if inner.source_stride:
        return False
    cdef Offsets line = Offsets(0, 0)
    cdef Py_ssize_t column = first % inner.size, size = job.target.itemsize
    cdef Picks picks = Picks(
        target, size, NULL, 0, size, job.indices.sizes[0], job.indices.strides[0]
    )
    seek(lines, first // inner.size, &line)
    while count:
        picks.source, picks.count = job.source + line.source, min(count, inner.size - column)
        at = cut(job.indices.items, first, picks.count)
        if not (
            pick(picks, <any_int64*>at, True)
            if job.indices.items.itemsize == 8
            else pick(picks, <any_int32*>at, True)
        ):
            return False
        picks.target += picks.count * size
        first, count, column = first + picks.count, count - picks.count, 0
        advance(lines, &line)
    return True


cdef inline void add_positions(
    const Job* job, Py_ssize_t first, Py_ssize_t count, Py_ssize_t* offsets
) noexcept nogil:
    """Adds to each offset that of the index's own position, one innermost line at a time."""
    cdef Py_ssize_t[MAX_RANK] position
    cdef Odometer lines = Odometer(&job.axes[0], &position[0], 1, job.rank, 1)
    cdef Axis inner = job.axes[0]
    cdef Offsets line = Offsets(0, 0)
    cdef Py_ssize_t column = first % inner.size, length, start, i
    seek(lines, first // inner.size, &line)
    while count:
        length, start = min(count, inner.size - column), line.source + column * inner.source_stride
        for i in range(length):
            offsets[i] += start + i * inner.source_stride
        offsets, count, column = offsets + length, count - length, 0
        advance(lines, &line)
