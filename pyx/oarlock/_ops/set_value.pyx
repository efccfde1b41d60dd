"""set_value: strided copies of x, and of the value into a window on it."""

cimport numpy as cnp
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from oarlock._core.arguments cimport as_tensor, follows_3_3
from oarlock._core.results cimport new_array, new_result
from oarlock._core.sizes cimport Sizes, as_sizes, with_entries
from oarlock._core.tensors cimport MAX_RANK, dtype_of, nbytes_of, same_dtype, shape_of, size_of
from oarlock._core.threads cimport exceeds_cache
from oarlock._engines.gradients cimport check_gradient, forward_refusal
from oarlock._engines.lod cimport has_lod, split_lod
from oarlock._engines.reduce cimport sum_into
from oarlock._engines.strided cimport (
    CopyJob,
    View,
    add_copy,
    copy_between,
    copy_view,
    native,
    restrided,
    run_job,
    start_job,
    view_of,
)
from oarlock._engines.windows cimport (
    REVERSED_ONCE_CLAMPED,
    Window,
    axis_bits,
    check_axes,
    check_decreased,
    check_length,
    copy_window,
    narrow,
    open_window,
    reversed_bounds,
    view_through,
)

import numpy as np

from oarlock._core.constants import constant_tensor
from oarlock._core.errors import OperatorError, refusal

cnp.import_array()

cdef str OP = "set_value", GRAD = "set_value_grad"


def set_value(
    x,
    value,
    axes,
    starts,
    ends,
    steps,
    decrease_axes=(),
    none_axes=(),
    *,
    out=None,
    profile="original",
):
    """A copy of `x` in which a slice, chosen as in strided_slice, is replaced by `value`.

    `value` broadcasts to the slice's shape, less `decrease_axes` and with a 1 for `none_axes`.
    A Python number takes the dtype of `x`.

    >>> set_value([[1, 2, 3], [4, 5, 6]], [[8], [9]], [1], [0], [3], [2]).tolist()
    [[8, 2, 8], [9, 5, 9]]
    """
    cdef bint like_python = follows_3_3(OP, profile)
    if has_lod(x):
        x, _ = split_lod(OP, "x", x, out)
    cdef cnp.ndarray source = as_tensor(OP, "x", x), update = as_tensor(OP, "value", value)
    if update is not value and type(value) in (bool, int, float, complex):
        update = constant_tensor(OP, update.reshape(1), [], dtype_of(source))
    cdef Window window
    cdef int[MAX_RANK] follows
    cdef tuple arguments = (axes, starts, ends, steps, decrease_axes, none_axes)
    plan(&window, follows, source, update, arguments, like_python)
    inputs = None if out is None else with_entries((source, update) + arguments)
    result = new_result(OP, source.ndim, source.shape, dtype_of(source), out, inputs)
    fill(result, source, update, &window, follows, out is not None)
    return result


def _node(x, value=None, values=None, shape=(), **others):
    """With no ValueTensor, the node holds the value as a flat list and a shape."""
    cdef Sizes sizes
    if value is None:
        x, values = split_lod(OP, "x", x, None)[0], as_tensor(OP, "values", values)
        sizes = as_sizes(OP, "shape", shape)
        value = constant_tensor(OP, values, [sizes.at[i] for i in range(sizes.count)], dtype_of(x))
    return set_value(x, value, **others)


def set_value_grad(
    x,
    value,
    out_grad,
    axes,
    starts,
    ends,
    steps,
    decrease_axes=(),
    none_axes=(),
    *,
    profile="original",
):
    """The gradients of `x` and `value`: `out_grad` without the slice, and the slice summed.

    >>> [each.tolist() for each in set_value_grad([0, 0, 0], [0], [1, 2, 3], [0], [1], [3], [1])]
    [[1, 0, 0], [5]]
    """
    cdef bint like_python = follows_3_3(GRAD, profile)
    cdef cnp.ndarray source = as_tensor(GRAD, "x", x), update = as_tensor(GRAD, "value", value)
    cdef cnp.ndarray grad = as_tensor(GRAD, "out_grad", out_grad)
    cdef Window window
    cdef int[MAX_RANK] follows
    cdef tuple arguments = (axes, starts, ends, steps, decrease_axes, none_axes)
    try:
        plan(&window, follows, source, update, arguments, like_python)
    except OperatorError as error:
        raise forward_refusal(GRAD, error) from None
    check_gradient(GRAD, source, grad, shape_of(source), True)

    value_grad = new_array(update.ndim, update.shape, dtype_of(source))
    kept = [1 if follows[axis] < 0 else window.count[axis] for axis in range(window.rank)]
    sum_into(value_grad.reshape(kept), copy_window(GRAD, grad, &window, 0, None, None))
    x_grad = new_array(source.ndim, source.shape, dtype_of(source))
    for axis in range(window.rank):
        follows[axis] = -1
    fill(x_grad, grad, np.zeros((), x_grad.dtype), &window, follows, False)
    return x_grad, value_grad


def _grad_node(out_grad, x=None, **others):
    """Paddle's node has no input for `x`, whose shape and dtype are those of `out_grad`."""
    return set_value_grad(out_grad if x is None else x, out_grad=out_grad, **others)


cdef int plan(
    Window* window,
    int* follows,
    cnp.ndarray source,
    cnp.ndarray update,
    tuple arguments,
    bint like_python,
) except -1:
    """Checks every rule. `window` and `follows` are OUT, as `align` says."""
    axes, starts, ends, steps, decrease_axes, none_axes = arguments
    cdef Sizes along = as_sizes(OP, "axes", axes), start = as_sizes(OP, "starts", starts)
    cdef Sizes end = as_sizes(OP, "ends", ends), step = as_sizes(OP, "steps", steps)
    cdef Sizes decreased = as_sizes(OP, "decrease_axes", decrease_axes)
    cdef Sizes inserted = as_sizes(OP, "none_axes", none_axes)
    choose_window(window, source, along, start, end, step, like_python)
    check_decreased(decreased, window)
    check_sorted(decreased, inserted)
    align(update, window, axis_bits(decreased, window.rank), inserted, follows)
    if not same_dtype(update, source):
        raise refusal(OP, "same_dtype", f"value is {update.descr}, but x is {source.descr}")
    return 0


cdef int choose_window(
    Window* window, cnp.ndarray x, Sizes axes, Sizes start, Sizes end, Sizes step, bint like_python
) except -1:
    cdef int flags, i
    check_length(axes, start)
    check_length(axes, end)
    check_length(axes, step)
    check_axes(axes, x.ndim, 0, "axis_below_rank", "axis_not_negative")
    open_window(window, x)
    for i in range(axes.count):
        if step.at[i] == 0:
            raise step.bad_entry(i, "step_not_zero", "a step cannot be 0")
        flags = narrow(window, axes.at[i], start.at[i], end.at[i], step.at[i], like_python)
        if flags & REVERSED_ONCE_CLAMPED and x.shape[axes.at[i]] and not like_python:
            raise reversed_bounds(start, end, i, step.at[i], x.shape[axes.at[i]])
    return 0


cdef int check_sorted(Sizes decreased, Sizes inserted) except -1:
    cdef Py_ssize_t least = 0, i
    for i in range(inserted.count):
        if inserted.at[i] < least:
            raise inserted.bad_entry(i, "axes_sorted", f"must be {least} or more")
        least = inserted.at[i]
    for i in range(1, decreased.count if inserted.count else 0):
        if decreased.at[i] <= decreased.at[i - 1]:
            raise decreased.bad_entry(i, "axes_sorted", "must rise when none_axes is given")
    return 0


cdef int align(
    cnp.ndarray value, const Window* window, uint64_t dropped, Sizes inserted, int* follows
) except -1:
    """Matches the axes of `value` with those of the target, from the right.

    `follows` gets, for each axis of x, the axis of `value` that advances along it, or else -1.
    """
    cdef Py_ssize_t pending = inserted.count, size
    cdef int axis = window.rank - 1, own, met
    for own in range(window.rank):
        follows[own] = -1
    for own in range(value.ndim - 1, -1, -1):
        met, size = -1, 1  # as for an inserted axis, or one before the target's first
        while axis >= 0 and met < 0:
            if pending and inserted.at[pending - 1] > axis:
                pending -= 1
                break
            if not dropped >> axis & 1:
                met, size = axis, window.count[axis]
            axis -= 1
        if value.shape[own] == 1:
            continue
        if value.shape[own] != size:
            raise refusal(
                OP,
                "value_broadcasts",
                f"value has shape {shape_of(value)}, but its axis {own} does not broadcast to the "
                f"slice's size there, {size}",
            )
        follows[met] = own
    return 0


cdef int fill(
    cnp.ndarray result,
    cnp.ndarray x,
    cnp.ndarray value,
    const Window* window,
    const int* follows,
    bint into_out,
) except -1:
    cdef cnp.npy_intp[MAX_RANK] target_strides, strides
    cdef Py_ssize_t replaced = 1
    for axis in range(window.rank):
        replaced *= window.count[axis]
    if replaced == 0:
        x = native(x)
        copy_view(result, view_of(x, 0), into_out)
        return 0
    value = native(value)
    for axis in range(window.rank):
        strides[axis] = 0 if follows[axis] < 0 else value.strides[follows[axis]]
    cdef View source = restrided(value, 0, strides)
    if replaced < size_of(x):
        x = native(x)
        if replaced >= size_of(x) // 4 and exceeds_cache(16 * nbytes_of(x)) and is_box(window):
            return fill_around(result, x, source, window, into_out)
        copy_view(result, view_of(x, 0), into_out)
    target = view_through(window, result, target_strides)
    copy_between(target, source, window.rank, window.count, into_out)
    return 0


cdef bint is_box(const Window* window) noexcept:
    for axis in range(window.rank):
        if window.step[axis] != 1:
            return False
    return True


cdef int fill_around(
    cnp.ndarray result, cnp.ndarray x, View value, const Window* box, bint into_out
) except -1:
    """Writes each item once: what lies before and after the box on each axis, and then the box."""
    cdef CopyJob job
    cdef View target = view_of(result, 0), source = view_of(x, 0)
    cdef cnp.npy_intp[MAX_RANK] shape
    cdef Py_ssize_t stop
    memcpy(shape, x.shape, x.ndim * sizeof(cnp.npy_intp))
    _scratch = start_job(&job, 2 * x.ndim + 1, x.ndim)
    for axis in range(x.ndim):
        shape[axis], stop = box.first[axis], box.first[axis] + box.count[axis]
        add_copy(&job, target, source, x.ndim, shape)
        shape[axis] = x.shape[axis] - stop
        add_copy(&job, moved(target, axis, stop), moved(source, axis, stop), x.ndim, shape)
        shape[axis] = box.count[axis]
        target, source = moved(target, axis, box.first[axis]), moved(source, axis, box.first[axis])
    add_copy(&job, target, value, x.ndim, shape)
    run_job(&job, into_out)
    return 0


cdef inline View moved(View view, int axis, Py_ssize_t items) noexcept:
    view.offset += items * view.strides[axis]
    return view
