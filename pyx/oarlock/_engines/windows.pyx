"""What slice, strided_slice and set_value share: from bounds to a view for the strided copy."""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

from oarlock._core.results cimport new_result
from oarlock._core.sizes cimport Sizes
from oarlock._core.tensors cimport MAX_RANK, dtype_of, size_of
from oarlock._engines.strided cimport View, copy_view, restrided, stage_for, unstage

from oarlock._core.errors import refusal
from oarlock._core.profiles import PADDLE_3_3

cnp.import_array()


cdef int check_length(Sizes axes, Sizes other) except -1:
    if other.count != axes.count:
        detail = f"{other.name} has length {other.count}, but axes has length {axes.count}"
        raise refusal(axes.op, "same_length", detail)
    return 0


cdef int check_axes(Sizes axes, int rank, int lowest, str too_high, str too_low) except -1:
    """Checks that the axes are distinct and from `lowest` on, and counts them from the left."""
    cdef uint64_t named = 0
    cdef Py_ssize_t axis, i
    for i in range(axes.count):
        axis = axes.at[i]
        if axis >= rank:
            raise axes.bad_entry(i, too_high, f"x has rank {rank}")
        if axis < lowest:
            raise axes.bad_entry(i, too_low, f"must be {lowest} or more")
        if axis < 0:
            axis += rank
        if named >> axis & 1:
            raise axes.bad_entry(i, "axes_distinct", f"axis {axis} is already named")
        named |= 1ULL << axis
        axes.at[i] = axis
    return 0


cdef int check_decreased(Sizes decreased, const Window* window) except -1:
    cdef Py_ssize_t axis, i
    for i in range(decreased.count):
        axis = decreased.at[i]
        if not 0 <= axis < window.rank:
            reason = f"must be 0 or more, and below the rank, {window.rank}"
            raise decreased.bad_entry(i, "decrease_in_range", reason)
        if window.count[axis] != 1:
            reason = f"the slice has {window.count[axis]} items along that axis"
            raise decreased.bad_entry(i, "decrease_size_one", reason)
    return 0


cdef reversed_bounds(Sizes starts, Sizes ends, Py_ssize_t i, int64_t step, Py_ssize_t size):
    reason = (
        f"that lies before starts[{i}], which is {starts.at[i]}, "
        f"for a step of {step} on an axis of size {size}"
    )
    return ends.bad_entry(i, "bounds_in_order", reason + PADDLE_3_3.allows_that)


cdef uint64_t axis_bits(Sizes axes, int rank) noexcept:
    """A bit for each entry from 0 to rank - 1."""
    cdef uint64_t bits = 0
    cdef Py_ssize_t i
    for i in range(axes.count):
        if 0 <= axes.at[i] < rank:
            bits |= 1ULL << axes.at[i]
    return bits


cdef void open_window(Window* window, cnp.ndarray x) noexcept:
    """Selects all of `x`."""
    window.rank = x.ndim
    for axis in range(x.ndim):
        window.first[axis], window.step[axis], window.count[axis] = 0, 1, x.shape[axis]


cdef int narrow(
    Window* window, int axis, int64_t start, int64_t end, int64_t step, bint like_python
) noexcept:
    """Narrows an axis that is still whole. Returns the REVERSED flags that hold.

    start, end, step: as the caller gave them, of any size. `step` is not 0.
    like_python: Paddle 2 differs from Python only going backwards: a start never falls before
        item 0, an end of -1 lies there, and an end past the axis stays past it.
    """
    cdef int64_t size = window.count[axis], low = 0 if step > 0 else -1
    cdef int flags = 0
    if start < 0:
        start = max(start + size, low if like_python else 0)
    if end < (0 if like_python else low):
        end = max(end + size, low)
    if end < start if step > 0 else start < end:
        flags |= REVERSED_ONCE_WRAPPED
    start, end = min(start, size + low), min(end, size)
    if end < start if step > 0 else start < end:
        flags |= REVERSED_ONCE_CLAMPED
    if flags & REVERSED_ONCE_CLAMPED or start == end:
        window.count[axis] = 0
    elif step == 1:  # a division is slow
        window.first[axis], window.count[axis] = start, end - start
    else:  # the step is not negated, since -2**63 would overflow
        window.count[axis] = (end - start - (1 if step > 0 else -1)) // step + 1
        window.first[axis] = start
        window.step[axis] = step if window.count[axis] > 1 else 1  # so a stride cannot overflow
    return flags


cdef View view_through(const Window* window, cnp.ndarray x, cnp.npy_intp* strides) noexcept:
    """The window, which is not empty, on a tensor of its shape. Fills `strides` for the view."""
    cdef Py_ssize_t offset = 0
    for axis in range(window.rank):
        offset += window.first[axis] * x.strides[axis]
        strides[axis] = window.step[axis] * x.strides[axis]
    return restrided(x, offset, strides)


cdef cnp.ndarray copy_window(
    str op, cnp.ndarray x, const Window* window, uint64_t dropped, out, tuple inputs
):
    """A new result with the items in the window.

    x: of any dtype and layout. `window` was opened on it.
    dropped: a bit for each axis that the result lacks. The window has one item along each.
    out, inputs: the caller's `out` or None, and the arrays that it may not overlap.
    """
    cdef cnp.npy_intp[MAX_RANK] shape, strides
    cdef int[MAX_RANK] kept
    cdef int rank = 0, axis
    for axis in range(window.rank):
        if not dropped >> axis & 1:
            shape[rank], kept[rank] = window.count[axis], axis
            rank += 1
    result = new_result(op, rank, shape, dtype_of(x), out, inputs)
    if size_of(result) == 0:
        return result
    cdef View source = view_through(window, x, strides)
    for axis in range(rank):
        strides[axis] = strides[kept[axis]]
    stage = stage_for(result, x)
    copy_view(stage, source, stage is out)
    unstage(result, stage)
    return result
