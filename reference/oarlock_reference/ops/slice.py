"""slice copies a box out of a tensor, and may drop axes on which one item is left."""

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
from oarlock_reference.spec.owed import FLOATS
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.ragged import Ragged
from oarlock_reference.spec.roles import Axes, Data, Ends, Rows, Starts
from oarlock_reference.spec.slicing import (
    check_decreased,
    check_lengths,
    indices_among,
    parts_of,
    positions,
)

OP = "slice"
SAME_LENGTH = Rule(f"{OP}.same_length", "source", "`starts` and `ends` are as long as `axes`.")
AXIS_BELOW_RANK = Rule(f"{OP}.axis_below_rank", "source", "An axis is less than the rank.")
AXIS_FROM_MINUS_RANK = Rule(f"{OP}.axis_from_minus_rank", "guard", "An axis is -rank or more.")
AXES_DISTINCT = Rule(
    f"{OP}.axes_distinct", "guard", "No axis is named twice, from either end of the shape."
)
BOUNDS_IN_ORDER = Rule(
    f"{OP}.bounds_in_order",
    "source",
    "Once both are clamped, an end is not before its start.",
    origin_from={PADDLE_3_3: None},
)
DECREASE_IN_RANGE = Rule(
    f"{OP}.decrease_in_range", "guard", "An entry of `decrease_axis` is from 0 to rank - 1."
)
DECREASE_SIZE_ONE = Rule(
    f"{OP}.decrease_size_one", "source", "The slice has one item along a decreased axis."
)


def slice(
    x: Rows,
    axes: Axes,
    starts: Starts,
    ends: Ends,
    decrease_axis: Axes = (),
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor | Ragged:
    profile = OPERATOR.read_profile(profile)
    x, lod = tensor_and_lod(OP, "x", x, out)
    inputs = [x, *parts_of(axes, starts, ends, decrease_axis)]
    axes = as_sizes(OP, "axes", axes)
    starts = as_sizes(OP, "starts", starts)
    ends = as_sizes(OP, "ends", ends)
    decrease_axis = as_sizes(OP, "decrease_axis", decrease_axis)

    check_lengths(SAME_LENGTH, axes, starts=starts, ends=ends)
    for i, axis in enumerate(axes):
        where = f"axes[{i}] is {axis}, and x has rank {x.ndim}"
        if axis >= x.ndim:
            raise AXIS_BELOW_RANK.broken(where)
        if axis < -x.ndim:
            raise AXIS_FROM_MINUS_RANK.broken(where)
        axes[i] %= x.ndim
        if axes[i] in axes[:i]:
            raise AXES_DISTINCT.broken(f"axes[{i}] is {axis}, which is sliced already")

    selected = [range(size) for size in x.shape]
    for i, (axis, start, end) in enumerate(zip(axes, starts, ends)):
        # A graph writes x[i] as the slice from i to i + 1, even where i turns out to be -1.
        if (start, end) == (-1, 0) and axis in decrease_axis:
            end = x.shape[axis]
        selected[axis] = positions(start, end, 1, x.shape[axis], profile)
        if selected[axis].stop < selected[axis].start and profile < PADDLE_3_3:
            raise BOUNDS_IN_ORDER.broken(f"starts[{i}] is {start}, and ends[{i}] is {end}")
    check_decreased("decrease_axis", decrease_axis, selected, DECREASE_IN_RANGE, DECREASE_SIZE_ONE)

    shape = [len(taken) for axis, taken in enumerate(selected) if axis not in decrease_axis]
    result = new_result(OP, shape, dtype_of(x), out, inputs)
    for target, source in zip(indices(shape), indices_among(selected)):
        result[target] = x[source]
    return with_lod(result, x, lod) if any(axes[:1]) else result  # Paddle looks only at the first


OPERATOR = Operator(
    functions=(slice,),
    job=Job.SLICE,
    rules=(
        SAME_LENGTH,
        AXIS_BELOW_RANK,
        AXIS_FROM_MINUS_RANK,
        AXES_DISTINCT,
        BOUNDS_IN_ORDER,
        DECREASE_IN_RANGE,
        DECREASE_SIZE_ONE,
    ),
    plainest={"x": matrix(), "axes": [1], "starts": [0], "ends": [2], "infer_flags": [1]},
    graph_type=OP,
    inputs=(
        Input("Input", "x"),
        Input("StartsTensor", "starts", required=False),
        Input("StartsTensorList", "starts", "list", required=False),
        Input("EndsTensor", "ends", required=False),
        Input("EndsTensorList", "ends", "list", required=False),
    ),
    attributes=(
        Attribute("axes", "axes"),
        Attribute("starts", "starts", required=False, default=()),
        Attribute("ends", "ends", required=False, default=()),
        Attribute("decrease_axis", "decrease_axis", required=False),
        Attribute("infer_flags", None, required=False),
    ),
    pir={OP: {"input": "x"}},
)


def slice_grad(
    x: Data,
    out_grad: Data,
    axes: Axes,
    starts: Starts,
    ends: Ends,
    decrease_axis: Axes = (),
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """slice_grad puts a gradient into the box that was sliced, with zeros around it."""
    (result,) = adjoint(
        GRADIENT,
        slice,
        out,
        profile,
        x=x,
        out_grad=out_grad,
        axes=axes,
        starts=starts,
        ends=ends,
        decrease_axis=decrease_axis,
    )
    return result


GRADIENT = gradient_record(OPERATOR, slice_grad, sums=False, dtypes=FLOATS)
