"""strided_slice copies evenly spaced items along some axes, forwards or backwards."""

from typing import Any

import numpy as np

from oarlock_reference.spec import (
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    Rule,
    Tensor,
    as_sizes,
    dtype_of,
    indices,
    new_result,
)
from oarlock_reference.spec.gradients import adjoint, gradient_record
from oarlock_reference.spec.lod import tensor_and_lod, with_lod
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.ragged import Ragged
from oarlock_reference.spec.roles import Axes, Data, Ends, Rows, Sizes, Starts
from oarlock_reference.spec.slicing import (
    check_decreased,
    check_lengths,
    indices_among,
    is_against_step,
    parts_of,
    positions,
    wrapped,
)

OP = "strided_slice"
AXIS_IN_RANGE = Rule(f"{OP}.axis_in_range", "source", "An axis is from 0 to rank - 1.")
AXES_DISTINCT = Rule(f"{OP}.axes_distinct", "guard", "No axis is named twice.")
SAME_LENGTH = Rule(
    f"{OP}.same_length", "source", "`starts`, `ends` and `strides` are as long as `axes`."
)
STRIDE_NOT_ZERO = Rule(f"{OP}.stride_not_zero", "source", "A stride is not 0.")
BOUNDS_IN_ORDER = Rule(
    f"{OP}.bounds_in_order",
    "source",
    "Once wrapped, and before they are clamped, a start is at most its end for a positive stride, "
    "and at least its end for a negative one.",
    origin_from={PADDLE_3_3: None},
)
DECREASE_IN_RANGE = Rule(
    f"{OP}.decrease_in_range", "guard", "An entry of `decrease_axis` is from 0 to rank - 1."
)
DECREASE_SIZE_ONE = Rule(
    f"{OP}.decrease_size_one", "source", "The slice has one item along a decreased axis."
)


def strided_slice(
    x: Rows,
    axes: Axes,
    starts: Starts,
    ends: Ends,
    strides: Sizes,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor | Ragged:
    profile = OPERATOR.read_profile(profile)
    x, lod = tensor_and_lod(OP, "x", x, out)
    inputs = [x, *parts_of(axes, starts, ends, strides)]
    axes = as_sizes(OP, "axes", axes)
    starts = as_sizes(OP, "starts", starts)
    ends = as_sizes(OP, "ends", ends)
    strides = as_sizes(OP, "strides", strides)

    for i, axis in enumerate(axes):
        if not 0 <= axis < x.ndim:
            raise AXIS_IN_RANGE.broken(f"axes[{i}] is {axis}, and x has rank {x.ndim}")
        if axis in axes[:i]:
            raise AXES_DISTINCT.broken(f"axes[{i}] is {axis}, which is sliced already")
    check_lengths(SAME_LENGTH, axes, starts=starts, ends=ends, strides=strides)

    selected = [range(size) for size in x.shape]
    for i, (axis, start, end, stride) in enumerate(zip(axes, starts, ends, strides)):
        size = x.shape[axis]
        if stride == 0:
            raise STRIDE_NOT_ZERO.broken(f"strides[{i}] is 0")
        if profile < PADDLE_3_3 and is_against_step(*wrapped(start, end, stride, size), stride):
            raise BOUNDS_IN_ORDER.broken(
                f"starts[{i}] is {start}, ends[{i}] is {end} and strides[{i}] is {stride}"
            )
        selected[axis] = positions(start, end, stride, size, profile)

    shape = [len(taken) for taken in selected]
    result = new_result(OP, shape, dtype_of(x), out, inputs)
    for target, source in zip(indices(shape), indices_among(selected)):
        result[target] = x[source]
    return with_lod(result, x, lod)


def _node(
    x: Rows,
    axes: Axes,
    starts: Starts,
    ends: Ends,
    strides: Sizes,
    decrease_axis: Axes,
    profile: str,
) -> Tensor | Ragged:
    x, lod = tensor_and_lod(OP, "x", x, None)
    axes = as_sizes(OP, "axes", axes)
    starts = as_sizes(OP, "starts", starts)
    ends = as_sizes(OP, "ends", ends)
    strides = as_sizes(OP, "strides", strides)
    decrease_axis = as_sizes(OP, "decrease_axis", decrease_axis)

    decreased = set(decrease_axis)
    for i, (axis, start, end, stride) in enumerate(zip(axes, starts, ends, strides)):
        # A graph writes x[i] as the slice from i to i + 1, even where i turns out to be -1.
        if (start, end, stride) == (-1, 0, 1) and axis in decreased:
            ends[i] = 2**63 - 1
    result = np.asarray(strided_slice(x, axes, starts, ends, strides, profile=profile))
    if not decrease_axis:
        return with_lod(result, x, lod)
    selected = [range(size) for size in result.shape]
    check_decreased("decrease_axis", decrease_axis, selected, DECREASE_IN_RANGE, DECREASE_SIZE_ONE)
    shape = [size for axis, size in enumerate(result.shape) if axis not in decreased]
    return with_lod(result.reshape(shape or [1]), x, lod)  # where slice would give rank 0


OPERATOR = Operator(
    functions=(strided_slice,),
    job=Job.SLICE,
    rules=(
        AXIS_IN_RANGE,
        AXES_DISTINCT,
        SAME_LENGTH,
        STRIDE_NOT_ZERO,
        BOUNDS_IN_ORDER,
        DECREASE_IN_RANGE,
        DECREASE_SIZE_ONE,
    ),
    plainest={
        "x": matrix(),
        "axes": [1],
        "starts": [0],
        "ends": [3],
        "strides": [2],
        "infer_flags": [1],
    },
    graph_type=OP,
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
        Attribute("decrease_axis", "decrease_axis", required=False, default=()),
    ),
    node=_node,
)


def strided_slice_grad(
    x: Data,
    out_grad: Data,
    axes: Axes,
    starts: Starts,
    ends: Ends,
    strides: Sizes,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """strided_slice_grad puts a gradient where the items were taken, with zeros between."""
    (result,) = adjoint(
        GRADIENT,
        strided_slice,
        out,
        profile,
        x=x,
        out_grad=out_grad,
        axes=axes,
        starts=starts,
        ends=ends,
        strides=strides,
    )
    return result


def _grad_node(x: Data, out_grad: Data, decrease_axis: Axes, profile: str, **bounds: Any) -> Tensor:
    (result,) = adjoint(
        GRADIENT,
        _node,
        None,
        profile,
        x=x,
        out_grad=out_grad,
        decrease_axis=decrease_axis,
        **bounds,
    )
    return result


GRADIENT = gradient_record(OPERATOR, strided_slice_grad, sums=False, node=_grad_node)
