"""set_value copies a tensor, with a strided slice of it replaced by a value that broadcasts."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from oarlock_reference.spec import (
    ARGUMENT_FORM,
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    Profile,
    Rule,
    Tensor,
    as_sizes,
    as_tensor,
    dtype_of,
    indices,
    new_result,
    repeated_indices,
)
from oarlock_reference.spec.gradients import adjoint, gradient_record
from oarlock_reference.spec.lod import tensor_and_lod
from oarlock_reference.spec.owed import FLOATS
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.roles import Axes, Data, Ends, Rows, Sizes, Starts
from oarlock_reference.spec.slicing import (
    check_decreased,
    check_lengths,
    indices_among,
    is_against_step,
    parts_of,
    positions,
)

OP = "set_value"
SAME_LENGTH = Rule(
    f"{OP}.same_length", "guard", "`starts`, `ends` and `steps` are as long as `axes`."
)
AXIS_BELOW_RANK = Rule(f"{OP}.axis_below_rank", "source", "An axis is less than the rank.")
AXIS_NOT_NEGATIVE = Rule(f"{OP}.axis_not_negative", "guard", "An axis is 0 or more.")
AXES_DISTINCT = Rule(f"{OP}.axes_distinct", "guard", "No axis is named twice.")
STEP_NOT_ZERO = Rule(f"{OP}.step_not_zero", "source", "A step is not 0.")
BOUNDS_IN_ORDER = Rule(
    f"{OP}.bounds_in_order",
    "source",
    "Once wrapped and clamped, a start is at most its end for a positive step, and at least its "
    "end for a negative one, unless the axis is empty.",
    origin_from={PADDLE_3_3: None},
)
DECREASE_IN_RANGE = Rule(
    f"{OP}.decrease_in_range", "guard", "An entry of `decrease_axes` is from 0 to rank - 1."
)
DECREASE_SIZE_ONE = Rule(
    f"{OP}.decrease_size_one", "guard", "The slice has one item along a decreased axis."
)
AXES_SORTED = Rule(
    f"{OP}.axes_sorted",
    "guard",
    "`none_axes` starts at 0 or more and never falls. Unless it is empty, `decrease_axes` rises.",
)
VALUE_BROADCASTS = Rule(
    f"{OP}.value_broadcasts",
    "source",
    "Aligned from the right, each size of `value` is 1 or that of the target.",
)
SAME_DTYPE = Rule(f"{OP}.same_dtype", "framework", "`value` has the dtype of `x`.")
# Before Paddle 2.5, a node had one attribute for each type of constant.
OLDER_VALUES = [f"{kind}_values" for kind in ("bool", "int32", "int64", "fp16", "fp32", "fp64")]


def set_value(
    x: Rows,
    value: Data,
    axes: Axes,
    starts: Starts,
    ends: Ends,
    steps: Sizes,
    decrease_axes: Axes = (),
    none_axes: Axes = (),
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    profile = OPERATOR.read_profile(profile)
    x, _ = tensor_and_lod(OP, "x", x, out)
    if type(value) in (bool, int, float, complex):
        value = _constant(dtype_of(x), [value], ())
    value = as_tensor(OP, "value", value)
    inputs = [x, value, *parts_of(axes, starts, ends, steps, decrease_axes, none_axes)]
    axes = as_sizes(OP, "axes", axes)
    starts = as_sizes(OP, "starts", starts)
    ends = as_sizes(OP, "ends", ends)
    steps = as_sizes(OP, "steps", steps)
    decrease_axes = as_sizes(OP, "decrease_axes", decrease_axes)
    none_axes = as_sizes(OP, "none_axes", none_axes)

    selected = _selection(x.shape, axes, starts, ends, steps, profile)
    check_decreased("decrease_axes", decrease_axes, selected, DECREASE_IN_RANGE, DECREASE_SIZE_ONE)
    target = _target_shape([len(taken) for taken in selected], decrease_axes, none_axes)
    # The value may have more axes than the target, if they have size 1.
    target = [1] * (value.ndim - len(target)) + target
    new_axes = len(target) - value.ndim
    for axis, size in enumerate(value.shape):
        if size not in (1, target[new_axes + axis]):
            raise VALUE_BROADCASTS.broken(
                f"value has shape {value.shape}, and the target {tuple(target)}: see axis {axis}"
            )
    if dtype_of(value) != dtype_of(x):
        raise SAME_DTYPE.broken(f"value is {value.dtype}, and x is {x.dtype}")
    result = new_result(OP, x.shape, dtype_of(x), out, inputs)

    for index in indices(x.shape):
        result[index] = x[index]
    # The slice and the target differ only by axes of size 1, so their items pair up in order.
    for index, source in zip(indices_among(selected), repeated_indices(value.shape, target)):
        result[index] = value[source]
    return result


def _selection(
    shape: tuple[int, ...],
    axes: list[int],
    starts: list[int],
    ends: list[int],
    steps: list[int],
    profile: Profile,
) -> list[range]:
    check_lengths(SAME_LENGTH, axes, starts=starts, ends=ends, steps=steps)
    for i, axis in enumerate(axes):
        if axis >= len(shape):
            raise AXIS_BELOW_RANK.broken(f"axes[{i}] is {axis}, and x has rank {len(shape)}")
        if axis < 0:
            raise AXIS_NOT_NEGATIVE.broken(f"axes[{i}] is {axis}")
        if axis in axes[:i]:
            raise AXES_DISTINCT.broken(f"axes[{i}] is {axis}, which is sliced already")

    selected = [range(size) for size in shape]
    for i, (axis, start, end, step) in enumerate(zip(axes, starts, ends, steps)):
        if step == 0:
            raise STEP_NOT_ZERO.broken(f"steps[{i}] is 0")
        selected[axis] = taken = positions(start, end, step, shape[axis], profile)
        if profile < PADDLE_3_3 and shape[axis] and is_against_step(taken.start, taken.stop, step):
            raise BOUNDS_IN_ORDER.broken(
                f"starts[{i}] is {start}, ends[{i}] is {end} and steps[{i}] is {step}"
            )
    return selected


def _target_shape(sizes: list[int], decrease_axes: list[int], none_axes: list[int]) -> list[int]:
    """The slice's shape as the value sees it."""
    for i, (before, axis) in enumerate(pairwise([0, *none_axes])):
        if axis < before:
            raise AXES_SORTED.broken(f"none_axes[{i}] is {axis}, which is less than {before}")
    for i, (before, axis) in enumerate(pairwise(decrease_axes), 1):
        if none_axes and axis <= before:
            raise AXES_SORTED.broken(f"decrease_axes[{i}] is {axis}, after {before}")

    target = []
    for axis, size in enumerate(sizes):
        target += [1] * none_axes.count(axis)
        if axis not in decrease_axes:
            target.append(size)
    return target + [1 for axis in none_axes if axis >= len(sizes)]


def _node(
    x: Rows, value: Data = None, values: Data = None, shape: Sizes = (), **others: Any
) -> Tensor:
    if value is None:
        value = _constant(dtype_of(tensor_and_lod(OP, "x", x, None)[0]), values, shape)
    return set_value(x, value, **others)


def _constant(dtype: np.dtype[Any], values: Any, shape: Any) -> Tensor:
    """A node's own numbers, or a Python number, as a tensor, each converted as C converts it."""
    values = as_tensor(OP, "values", values)
    shape = as_sizes(OP, "shape", shape)
    kinds = ["f" if each.name == "bfloat16" else each.kind for each in (values.dtype, dtype)]
    if kinds[0] not in ("biufc" if dtype.kind == "c" else "biuf") or kinds[1] not in "biufc":
        raise ARGUMENT_FORM.broken(f"a value of {values.dtype} cannot become {dtype}", OP)
    if len(shape) > 32 or min(shape, default=1) < 1 or values.shape != (math.prod(shape),):
        raise ARGUMENT_FORM.broken(f"values has shape {values.shape}, and shape is {shape}", OP)

    constant = np.zeros(shape, dtype)
    for index, item in zip(indices(shape), values):
        if dtype.kind in "iu":
            limits = np.iinfo(dtype)
            if not (math.isfinite(item) and limits.min <= int(item) <= limits.max):
                raise ARGUMENT_FORM.broken(f"a value is {item}, which {dtype} cannot hold", OP)
            item = int(item)
        with np.errstate(over="ignore"):
            constant[index] = item
    return constant


OPERATOR = Operator(
    functions=(set_value,),
    job=Job.SLICE,
    rules=(
        SAME_LENGTH,
        AXIS_BELOW_RANK,
        AXIS_NOT_NEGATIVE,
        AXES_DISTINCT,
        STEP_NOT_ZERO,
        BOUNDS_IN_ORDER,
        DECREASE_IN_RANGE,
        DECREASE_SIZE_ONE,
        AXES_SORTED,
        VALUE_BROADCASTS,
        SAME_DTYPE,
    ),
    plainest={
        "x": matrix(),
        "value": matrix(6)[:, :2],
        "axes": [1],
        "starts": [0],
        "ends": [2],
        "steps": [1],
    },
    graph_type=OP,
    inputs=(
        Input("Input", "x"),
        Input("ValueTensor", "value", unless="values"),
        Input("StartsTensorList", "starts", "list", required=False),
        Input("EndsTensorList", "ends", "list", required=False),
        Input("StepsTensorList", "steps", "list", required=False),
    ),
    attributes=(
        Attribute("axes", "axes"),
        Attribute("starts", "starts", required=False, default=()),
        Attribute("ends", "ends", required=False, default=()),
        Attribute("steps", "steps", required=False, default=()),
        Attribute("decrease_axes", "decrease_axes", required=False),
        Attribute("none_axes", "none_axes", required=False),
        # The rest describe a constant value, which ValueTensor overrides.
        Attribute("dtype", None, required=False),
        Attribute("shape", "shape", required=False),
        Attribute("values", "values", required=False, unset=[]),
        *(Attribute(name, "values", required=False, unset=[]) for name in OLDER_VALUES),
    ),
    node=_node,
    pir={"set_value_with_tensor": {"values": "value"}},
)


def set_value_grad(
    x: Data,
    value: Data,
    out_grad: Data,
    axes: Axes,
    starts: Starts,
    ends: Ends,
    steps: Sizes,
    decrease_axes: Axes = (),
    none_axes: Axes = (),
    *,
    profile: str = "original",
) -> tuple[Tensor, Tensor]:
    """set_value_grad divides a gradient between the items that were kept and the value."""
    x_grad, value_grad = adjoint(
        GRADIENT,
        set_value,
        None,
        profile,
        x=x,
        value=value,
        out_grad=out_grad,
        axes=axes,
        starts=starts,
        ends=ends,
        steps=steps,
        decrease_axes=decrease_axes,
        none_axes=none_axes,
    )
    return x_grad, value_grad


def _grad_node(out_grad: Data, x: Data = None, **others: Any) -> tuple[Tensor, Tensor]:
    return set_value_grad(out_grad if x is None else x, out_grad=out_grad, **others)


GRADIENT = gradient_record(
    OPERATOR,
    set_value_grad,
    sums=True,
    dtypes=FLOATS,
    # Paddle's node has no Input, and describes a constant value that this does not read.
    inputs=(
        Input("Input", "x", required=False),
        Input("ValueTensor", "value"),
        *OPERATOR.inputs[2:],
        Input("Out@GRAD", "out_grad"),
    ),
    attributes=(
        *OPERATOR.attributes[:6],
        *(each._replace(argument=None) for each in OPERATOR.attributes[6:]),
    ),
    node=_grad_node,
)
