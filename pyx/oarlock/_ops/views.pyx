"""as_strided and strided_copy: one strided copy, out of a view of flat x or into one."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_integer, as_profile, as_tensor
from oarlock._core.memory cimport add_overflows, mul_overflows
from oarlock._core.results cimport new_result
from oarlock._core.sizes cimport Sizes, as_sizes, with_entries
from oarlock._core.tensors cimport MAX_RANK, dtype_of, nbytes_of, shape_of, size_of
from oarlock._core.threads cimport run
from oarlock._engines.axes cimport Axis, Odometer, Offsets, advance, seek
from oarlock._engines.strided cimport (
    View,
    copy_between,
    copy_view,
    native,
    packed,
    restrided,
    view_of,
)
from oarlock._engines.writes cimport ASSIGN, check_same_dtype, copy_of, new_offsets, write_rows

from oarlock._core.errors import OutOfRangeError, refusal

cnp.import_array()

cdef str READ = "as_strided", WRITE = "strided_copy"

cdef struct ListJob:
    Axis[MAX_RANK] axes
    int rank
    Py_ssize_t first
    Py_ssize_t* offsets


def as_strided(x, shape, strides, offset=0, *, out=None, profile="original"):
    """Copy a view of the items of `x` in C order. `strides` and `offset` count items.

    >>> as_strided([1, 2, 3, 4], [2, 2], [1, 1], 1).tolist()
    [[2, 3], [3, 4]]
    """
    as_profile(READ, profile)
    cdef cnp.ndarray source = as_tensor(READ, "x", x)
    cdef Sizes sizes = as_sizes(READ, "shape", shape), steps = as_sizes(READ, "strides", strides)
    cdef int64_t first = as_integer(READ, "offset", offset)
    check_view(READ, source, sizes, steps, first)
    inputs = None if out is None else with_entries((source, shape, strides))
    result = new_result(READ, sizes.count, sizes.at, dtype_of(source), out, inputs)
    if nbytes_of(result):
        source = packed(source)
        copy_view(result, in_bytes(source, sizes, steps, first), out is not None)
    return result


def _as_strided_node(x, byte_offset=0, **others):
    cdef cnp.ndarray source = as_tensor(READ, "x", x)
    cdef int64_t given = as_integer(READ, "offset", byte_offset)
    cdef int64_t itemsize = max(cnp.PyArray_ITEMSIZE(source), 1)
    if given % itemsize:
        detail = f"a node's offset is {given} bytes, but must be whole items of {itemsize}"
        raise refusal(READ, "call.argument_form", detail)
    return as_strided(source, offset=given // itemsize, **others)


def strided_copy(x, value, shape, strides, offset=0, *, out=None, profile="original"):
    """A copy of `x`, with `value` written through the view that as_strided would read.

    Where the view has one item twice, the last in C order stays.

    >>> strided_copy([1, 2, 3, 4], [8, 9], [2], [-2], 3).tolist()
    [1, 9, 3, 8]
    """
    as_profile(WRITE, profile)
    cdef cnp.ndarray source = as_tensor(WRITE, "x", x), values = as_tensor(WRITE, "value", value)
    cdef Sizes sizes = as_sizes(WRITE, "shape", shape), steps = as_sizes(WRITE, "strides", strides)
    cdef int64_t first = as_integer(WRITE, "offset", offset)
    check_view(WRITE, source, sizes, steps, first)
    cdef int rank = values.ndim
    if rank != sizes.count or not cnp.PyArray_CompareLists(values.shape, sizes.at, rank):
        detail = f"value has shape {shape_of(values)}, but shape is {sizes}"
        raise refusal(WRITE, "value_shape", detail)
    check_same_dtype(WRITE, "same_dtype", "value", values, source)
    inputs = None if out is None else with_entries((source, values, shape, strides))
    result = copy_of(WRITE, source, out, inputs)
    if nbytes_of(values) == 0:
        return result
    if may_overlap(sizes, steps):
        write_rows(result, 0, 1, offsets_in(values, steps, first), values, ASSIGN)
    else:
        values = native(values)
        target = in_bytes(result, sizes, steps, first)
        copy_between(target, view_of(values, 0), rank, sizes.at, True)
    return result


cdef int check_view(str op, cnp.ndarray x, Sizes sizes, Sizes steps, int64_t first) except -1:
    cdef int64_t lowest = first, highest = first, span
    cdef bint is_empty = False, overflowed = False
    if steps.count != sizes.count:
        detail = f"strides has length {steps.count}, but shape has length {sizes.count}"
        raise refusal(op, "same_length", detail)
    for i in range(sizes.count):
        if sizes.at[i] < 0:
            raise sizes.bad_entry(i, "size_not_negative", "a size cannot be negative")
        is_empty |= sizes.at[i] == 0
        overflowed |= mul_overflows(sizes.at[i] - 1, steps.at[i], &span)
        overflowed |= add_overflows(lowest, min(span, 0), &lowest)
        overflowed |= add_overflows(highest, max(span, 0), &highest)
    if first < 0:
        raise refusal(op, "offset_not_negative", f"offset is {first}, but cannot be negative")
    if not is_empty and (overflowed or lowest < 0 or highest >= size_of(x)):
        reach = "past 2**63" if overflowed else f"item {lowest if lowest < 0 else highest}"
        detail = f"strides {steps} from offset {first} reach {reach}, but x has {size_of(x)} items"
        raise refusal(op, "within_x", detail, OutOfRangeError)
    return 0


cdef View in_bytes(cnp.ndarray flat, Sizes sizes, Sizes steps, int64_t first) noexcept:
    """It converts `steps` in place. That of an axis of size 1 may be anything, and becomes 0."""
    cdef Py_ssize_t itemsize = cnp.PyArray_ITEMSIZE(flat)
    for i in range(sizes.count):
        steps.at[i] = steps.at[i] * itemsize if sizes.at[i] > 1 else 0
    return restrided(flat, first * itemsize, steps.at)


cdef bint may_overlap(Sizes sizes, Sizes steps) noexcept:
    """Not if each stride is longer than the span of all the axes with one that is no longer."""
    cdef int64_t span
    for i in range(sizes.count):
        span = 0
        for j in range(sizes.count if sizes.at[i] > 1 else 0):
            if j != i and sizes.at[j] > 1 and abs(steps.at[j]) <= abs(steps.at[i]):
                span += (sizes.at[j] - 1) * abs(steps.at[j])
        if sizes.at[i] > 1 and span >= abs(steps.at[i]):
            return True
    return False


cdef cnp.ndarray offsets_in(cnp.ndarray values, Sizes steps, int64_t first):
    """Of each item of the view, in C order."""
    cdef cnp.ndarray offsets = new_offsets(size_of(values))
    cdef ListJob job
    job.rank, job.first, job.offsets = values.ndim, first, <Py_ssize_t*>offsets.data
    for axis in range(job.rank):
        job.axes[job.rank - 1 - axis] = Axis(values.shape[axis], steps.at[axis], 0)
    run(list_offsets, &job, 1, nbytes_of(offsets))
    return offsets


cdef void list_offsets(void* shared, int part, int parts) noexcept nogil:
    cdef const ListJob* job = <ListJob*>shared
    cdef Py_ssize_t[MAX_RANK] position
    cdef Odometer items = Odometer(&job.axes[0], &position[0], 0, job.rank, 1)
    cdef Offsets at = Offsets(job.first, 0)
    cdef Py_ssize_t count = 0
    seek(items, 0, &at)
    while True:
        job.offsets[count] = at.target
        count += 1
        if not advance(items, &at):
            return
