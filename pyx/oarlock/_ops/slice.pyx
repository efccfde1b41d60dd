"""slice: a strided copy out of a window whose steps are 1."""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

from oarlock._core.arguments cimport as_tensor, follows_3_3
from oarlock._core.sizes cimport Sizes, as_sizes, with_entries
from oarlock._engines.gradients cimport (
    check_gradient,
    forward_refusal,
    window_gradient,
    window_shape,
)
from oarlock._engines.lod cimport has_lod, split_lod, with_lod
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
)

from oarlock._core.errors import OperatorError

cnp.import_array()

cdef str OP = "slice", GRAD = "slice_grad"


def slice(x, axes, starts, ends, decrease_axis=(), *, out=None, profile="original"):
    """Copy the items from `starts[i]` up to `ends[i]` along each `axes[i]`.

    A negative bound counts from the end, and every bound is clamped. The axes in `decrease_axis`,
    along which one item must be left, are dropped.

    >>> slice([[1, 2, 3], [4, 5, 6]], [0, 1], [-1, 1], [2, 99], decrease_axis=[0]).tolist()
    [5, 6]
    """
    cdef bint allows_reversed = follows_3_3(OP, profile)
    cdef tuple lod = None
    if has_lod(x):
        x, lod = split_lod(OP, "x", x, out)
    cdef cnp.ndarray source = as_tensor(OP, "x", x)
    cdef Window window
    cdef Sizes along = as_sizes(OP, "axes", axes)
    dropped = choose_window(&window, source, along, starts, ends, decrease_axis, allows_reversed)
    inputs = None if out is None else with_entries((source, axes, starts, ends, decrease_axis))
    result = copy_window(OP, source, &window, dropped, out, inputs)
    # Paddle looks only at the first of the axes.
    return with_lod(result, source, lod) if lod and along.count and along.at[0] else result


def slice_grad(x, out_grad, axes, starts, ends, decrease_axis=(), *, out=None, profile="original"):
    """Zeros shaped like `x`, with `out_grad` in the box that slice took.

    >>> slice_grad([0, 0, 0, 0], [7, 8], [0], [1], [3]).tolist()
    [0, 7, 8, 0]
    """
    cdef bint is_from_3_3 = follows_3_3(GRAD, profile)
    cdef cnp.ndarray source = as_tensor(GRAD, "x", x), grad = as_tensor(GRAD, "out_grad", out_grad)
    cdef Sizes along = as_sizes(GRAD, "axes", axes)
    cdef Window window
    try:
        dropped = choose_window(&window, source, along, starts, ends, decrease_axis, is_from_3_3)
    except OperatorError as error:
        raise forward_refusal(GRAD, error) from None
    check_gradient(GRAD, source, grad, window_shape(&window, dropped), False)
    arguments = axes, starts, ends, decrease_axis
    return window_gradient(GRAD, source, &window, dropped, grad, out, arguments)


cdef inline uint64_t choose_window(
    Window* window,
    cnp.ndarray source,
    Sizes along,
    starts,
    ends,
    decrease_axis,
    bint allows_reversed,
) except? -1:
    """Returns a bit for each axis that is dropped."""
    cdef Sizes start = as_sizes(OP, "starts", starts), end = as_sizes(OP, "ends", ends)
    cdef Sizes decreased = as_sizes(OP, "decrease_axis", decrease_axis)
    check_length(along, start)
    check_length(along, end)
    check_axes(along, source.ndim, -source.ndim, "axis_below_rank", "axis_from_minus_rank")

    cdef uint64_t dropped = axis_bits(decreased, source.ndim)
    cdef int64_t stop
    cdef int axis, i
    open_window(window, source)
    for i in range(along.count):
        axis, stop = along.at[i], end.at[i]
        if start.at[i] == -1 and stop == 0 and dropped >> axis & 1:  # x[i], where i is -1
            stop = source.shape[axis]
        if narrow(window, axis, start.at[i], stop, 1, True) & REVERSED_ONCE_CLAMPED:
            if not allows_reversed:
                raise reversed_bounds(start, end, i, 1, source.shape[axis])
    check_decreased(decreased, window)
    return dropped
