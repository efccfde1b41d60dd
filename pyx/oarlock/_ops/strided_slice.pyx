"""strided_slice: a strided copy out of a window."""

cimport numpy as cnp
from libc.stdint cimport INT64_MAX, int64_t, uint64_t

from oarlock._core.arguments cimport as_tensor, follows_3_3
from oarlock._core.sizes cimport Sizes, as_sizes, with_entries
from oarlock._engines.gradients cimport (
    check_gradient,
    forward_refusal,
    window_gradient,
    window_shape,
)
from oarlock._engines.lod cimport has_lod, passing_lod, split_lod, with_lod
from oarlock._engines.windows cimport (
    REVERSED_ONCE_WRAPPED,
    Window,
    axis_bits,
    check_axes,
    check_decreased,
    check_length,
    copy_window,
    narrow,
    open_window,
    reversed_bounds,
)

from oarlock._core.errors import OperatorError

cnp.import_array()

cdef str OP = "strided_slice", GRAD = "strided_slice_grad"


def strided_slice(x, axes, starts, ends, strides, *, out=None, profile="original"):
    """Along each `axes[i]`, copy the items from `starts[i]` to before `ends[i]` by `strides[i]`.

    Under paddle-3.3 the bounds are Python's. Before, a backward end of -1 lies before item 0.

    >>> strided_slice([0, 1, 2, 3, 4], [0], [4], [-1], [-2]).tolist()
    [4, 2, 0]
    """
    cdef bint like_python = follows_3_3(OP, profile)
    if has_lod(x):
        return passing_lod(OP, strided_slice, (x, axes, starts, ends, strides), out, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x)
    cdef Sizes along = as_sizes(OP, "axes", axes), start = as_sizes(OP, "starts", starts)
    cdef Sizes end = as_sizes(OP, "ends", ends), step = as_sizes(OP, "strides", strides)
    cdef Window window
    choose_window(&window, source, along, start, end, step, 0, like_python)
    inputs = None if out is None else with_entries((source, axes, starts, ends, strides))
    return copy_window(OP, source, &window, 0, out, inputs)


def _node(x, axes, starts, ends, strides, decrease_axis, profile):
    """A node may also drop axes, though it keeps one."""
    cdef bint like_python = follows_3_3(OP, profile)
    if has_lod(x):
        data, lod = split_lod(OP, "x", x, None)
        return with_lod(_node(data, axes, starts, ends, strides, decrease_axis, profile), data, lod)
    cdef cnp.ndarray source = as_tensor(OP, "x", x)
    cdef Sizes along = as_sizes(OP, "axes", axes), start = as_sizes(OP, "starts", starts)
    cdef Sizes end = as_sizes(OP, "ends", ends), step = as_sizes(OP, "strides", strides)
    cdef Sizes decreased = as_sizes(OP, "decrease_axis", decrease_axis)
    cdef uint64_t dropped = axis_bits(decreased, source.ndim)
    cdef Window window
    choose_window(&window, source, along, start, end, step, dropped, like_python)
    check_decreased(decreased, &window)
    result = copy_window(OP, source, &window, dropped, None, ())
    return result.reshape(1).copy() if dropped and not result.ndim else result


def strided_slice_grad(x, out_grad, axes, starts, ends, strides, *, out=None, profile="original"):
    """Zeros shaped like `x`, with the items of `out_grad` where strided_slice took them.

    >>> strided_slice_grad([0, 0, 0, 0], [7, 8], [0], [3], [0], [-2]).tolist()
    [0, 8, 0, 7]
    """
    return gradient(x, out_grad, axes, starts, ends, strides, (), out, profile)


def _grad_node(x, out_grad, decrease_axis, profile, **bounds):
    axes, starts, ends, strides = [bounds[name] for name in ("axes", "starts", "ends", "strides")]
    return gradient(x, out_grad, axes, starts, ends, strides, decrease_axis, None, profile)


cdef gradient(x, out_grad, axes, starts, ends, strides, decrease_axis, out, profile):
    cdef bint like_python = follows_3_3(GRAD, profile)
    cdef cnp.ndarray source = as_tensor(GRAD, "x", x), grad = as_tensor(GRAD, "out_grad", out_grad)
    cdef Sizes along = as_sizes(OP, "axes", axes), start = as_sizes(OP, "starts", starts)
    cdef Sizes end = as_sizes(OP, "ends", ends), step = as_sizes(OP, "strides", strides)
    cdef Sizes decreased = as_sizes(OP, "decrease_axis", decrease_axis)
    cdef uint64_t dropped = axis_bits(decreased, source.ndim)
    cdef Window window
    try:
        choose_window(&window, source, along, start, end, step, dropped, like_python)
        check_decreased(decreased, &window)
    except OperatorError as error:
        raise forward_refusal(GRAD, error) from None
    shape = window_shape(&window, dropped)
    check_gradient(GRAD, source, grad, (1,) if dropped and not shape else shape, False)
    return window_gradient(GRAD, source, &window, dropped, grad, out, (axes, starts, ends, strides))


cdef int choose_window(
    Window* window,
    cnp.ndarray x,
    Sizes axes,
    Sizes start,
    Sizes end,
    Sizes step,
    uint64_t dropped,
    bint like_python,
) except -1:
    cdef int64_t stop
    cdef int flags, i
    check_axes(axes, x.ndim, 0, "axis_in_range", "axis_in_range")
    check_length(axes, start)
    check_length(axes, end)
    check_length(axes, step)
    open_window(window, x)
    for i in range(axes.count):
        if step.at[i] == 0:
            raise step.bad_entry(i, "stride_not_zero", "a stride cannot be 0")
        stop = end.at[i]
        if dropped >> axes.at[i] & 1 and start.at[i] == -1 and stop == 0 and step.at[i] == 1:
            stop = INT64_MAX  # this is x[-1], whose end was found by adding 1
        flags = narrow(window, axes.at[i], start.at[i], stop, step.at[i], like_python)
        if flags & REVERSED_ONCE_WRAPPED and not like_python:
            raise reversed_bounds(start, end, i, step.at[i], x.shape[axes.at[i]])
    return 0
