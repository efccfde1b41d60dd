"""strided_slice: a strided copy out of a window."""

cimport numpy as cnp

from oarlock._core.arguments cimport as_profile, as_tensor
from oarlock._core.sizes cimport Sizes, as_sizes, inputs_for
from oarlock._engines.windows cimport (
    REVERSED_ONCE_WRAPPED,
    Window,
    check_axes,
    check_length,
    copy_window,
    narrow,
    open_window,
    reversed_bounds,
)

from oarlock._core.profiles import PADDLE_3_3
from oarlock._core.records import Attribute, Input, Output, declare

cnp.import_array()

cdef str OP = "strided_slice"


def strided_slice(x, axes, starts, ends, strides, *, out=None, profile="original"):
    """Along each `axes[i]`, copy the items from `starts[i]` to before `ends[i]` by `strides[i]`.

    Under paddle-3.3 the bounds are Python's. Before, a backward end of -1 lies before item 0.

    >>> strided_slice([0, 1, 2, 3, 4], [0], [4], [-1], [-2]).tolist()
    [4, 2, 0]
    """
    cdef bint like_python = as_profile(OP, profile) >= PADDLE_3_3
    cdef cnp.ndarray source = as_tensor(OP, "x", x)
    cdef Sizes along = as_sizes(OP, "axes", axes), start = as_sizes(OP, "starts", starts)
    cdef Sizes end = as_sizes(OP, "ends", ends), step = as_sizes(OP, "strides", strides)
    check_axes(along, source.ndim, 0, "axis_in_range", "axis_in_range")
    check_length(along, start)
    check_length(along, end)
    check_length(along, step)

    cdef Window window
    cdef int flags, i
    open_window(&window, source)
    for i in range(along.count):
        if step.at[i] == 0:
            raise step.bad_entry(i, "stride_not_zero", "a stride cannot be 0")
        flags = narrow(&window, along.at[i], start.at[i], end.at[i], step.at[i], like_python)
        if flags & REVERSED_ONCE_WRAPPED and not like_python:
            raise reversed_bounds(start, end, i, step.at[i], source.shape[along.at[i]])
    inputs = inputs_for(out, (source, axes, starts, ends, strides))
    return copy_window(OP, source, &window, 0, out, inputs)


OPERATOR = declare(
    OP,
    functions=(strided_slice,),
    graph_type="strided_slice",
    inputs=(
        Input("Input", "x"),
        Input("StartsTensor", "starts", required=False),
        Input("StartsTensorList", "starts", "list", required=False),
        Input("EndsTensor", "ends", required=False),
        Input("EndsTensorList", "ends", "list", required=False),
        Input("StridesTensor", "strides", required=False),
        Input("StridesTensorList", "strides", "list", required=False),
    ),
    attributes=(
        Attribute("axes", "axes"),
        Attribute("starts", "starts", required=False, default=()),
        Attribute("ends", "ends", required=False, default=()),
        Attribute("strides", "strides", required=False, default=()),
        Attribute("infer_flags", None, required=False),
        Attribute("decrease_axis", None, required=False, unset=[]),
    ),
    outputs=(Output("Out"),),
)
