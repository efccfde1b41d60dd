"""The operators that keep a tensor's items in C order, and differ only in the shape they give."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from oarlock_reference.spec import (
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    Output,
    Profile,
    Rule,
    Tensor,
    as_integer,
    as_sizes,
    as_tensor,
    check_rank,
    dtype_of,
    indices,
    listed,
    new_result,
)
from oarlock_reference.spec.errors import InvalidArgumentError
from oarlock_reference.spec.gradients import adjoint, gradient_record
from oarlock_reference.spec.lod import Lod, tensor_and_lod, with_lod
from oarlock_reference.spec.owed import FLOATS, NUMBERS, Owed
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.ragged import Ragged
from oarlock_reference.spec.roles import (
    Axes,
    Axis,
    Data,
    OptionalAxes,
    Rows,
    Sizes,
)
from oarlock_reference.spec.slicing import parts_of

ONE_INFERRED = Rule("reshape.one_inferred", "source", "At most one size is -1.")
ZERO_HAS_AXIS = Rule(
    "reshape.zero_has_axis",
    "source",
    "A 0 stands at a position below the rank of `x`, unless `x` is empty.",
)
ONLY_MINUS_ONE = Rule("reshape.only_minus_one", "source", "A negative size is -1.")
UNAMBIGUOUS = Rule(
    "reshape.unambiguous",
    "source",
    "Beside a -1, no size is still 0 once sizes are copied. From paddle-3.3 on, some may be, if "
    "exactly as many are 0 as in the shape of `x`.",
)
COUNT_DIVIDES = Rule(
    "reshape.count_divides",
    "source",
    "Beside a -1, the product of the other sizes divides that of the sizes of `x`. If one of the "
    "other sizes is 0, both products leave out their zeros.",
)
COUNT_MATCHES = Rule(
    "reshape.count_matches",
    "source",
    "Without a -1, the product of the sizes is the number of items in `x`.",
)
SCALAR_AXIS = Rule(
    "flatten.scalar_axis", "source", "If `x` has rank 0, `start_axis` and `stop_axis` are 0 or -1."
)
FLATTENED_IN_RANGE = Rule(
    "flatten.axis_in_range",
    "guard",
    "Otherwise, `start_axis` and `stop_axis` are from -rank to rank - 1.",
)
AXES_ORDERED = Rule(
    "flatten.axes_ordered",
    "source",
    "Counted from the left, `stop_axis` is not before `start_axis`.",
)
SQUEEZED_IN_RANGE = Rule(
    "squeeze.axis_in_range",
    "source",
    "Each axis is from -rank to rank - 1, or is 0 or -1 if `x` has rank 0.",
)
INSERTED_IN_RANGE = Rule(
    "unsqueeze.axis_in_range",
    "source",
    "Each axis is from -rank - 1 to rank, where the rank counts the axes inserted before it.",
)


def reshape(
    x: Rows, shape: Sizes, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor | Ragged:
    """reshape gives a tensor's items another shape, in which 0 copies a size and -1 infers one."""
    profile = RESHAPE.read_profile(profile)
    x, lod = tensor_and_lod("reshape", "x", x, out)
    sizes = as_sizes("reshape", "shape", listed(shape))
    return _reshaped("reshape", x, lod, _resolved(x, sizes, profile), out, shape)


def flatten(
    x: Rows,
    start_axis: Axis = 0,
    stop_axis: Axis = -1,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor | Ragged:
    """flatten merges a run of axes into one."""
    FLATTEN.read_profile(profile)
    x, lod = tensor_and_lod("flatten", "x", x, out)
    start_axis = as_integer("flatten", "start_axis", start_axis)
    stop_axis = as_integer("flatten", "stop_axis", stop_axis)

    own = x.shape or (1,)
    rank = len(own)
    for name, axis in [("start_axis", start_axis), ("stop_axis", stop_axis)]:
        if not -rank <= axis < rank:
            rule = SCALAR_AXIS if x.ndim == 0 else FLATTENED_IN_RANGE
            raise rule.broken(f"{name} is {axis}, and x has rank {x.ndim}")
    first, last = start_axis % rank, stop_axis % rank
    if last < first:
        raise AXES_ORDERED.broken(
            f"start_axis is {start_axis} and stop_axis is {stop_axis}, and x has rank {rank}"
        )
    return _reshaped(
        "flatten", x, lod, (*own[:first], math.prod(own[first : last + 1]), *own[last + 1 :]), out
    )


def squeeze(
    x: Rows, axes: OptionalAxes = (), *, out: Tensor | None = None, profile: str = "original"
) -> Tensor | Ragged:
    """squeeze removes axes of size 1: those that are named, or else all."""
    SQUEEZE.read_profile(profile)
    x, lod = tensor_and_lod("squeeze", "x", x, out)
    given = as_sizes("squeeze", "axes", () if axes is None else listed(axes))

    rank = max(x.ndim, 1)
    for position, axis in enumerate(given):
        if not -rank <= axis < rank:
            raise SQUEEZED_IN_RANGE.broken(f"axes[{position}] is {axis}, and x has rank {x.ndim}")
    named = {axis % rank for axis in given} if given else range(rank)
    sizes = [size for axis, size in enumerate(x.shape) if size != 1 or axis not in named]
    return _reshaped("squeeze", x, lod, sizes, out, axes)


def unsqueeze(
    x: Rows, axes: Axes, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor | Ragged:
    """unsqueeze inserts axes of size 1, one at a time."""
    UNSQUEEZE.read_profile(profile)
    x, lod = tensor_and_lod("unsqueeze", "x", x, out)
    given = as_sizes("unsqueeze", "axes", listed(axes))

    for position, axis in enumerate(given):
        rank = x.ndim + position
        if not -rank - 1 <= axis <= rank:
            raise INSERTED_IN_RANGE.broken(
                f"axes[{position}] is {axis}, and the rank by then {rank}"
            )
    check_rank("unsqueeze", x.ndim + len(given))
    sizes = list(x.shape)
    for axis in given:
        sizes.insert(axis % (len(sizes) + 1), 1)
    return _reshaped("unsqueeze", x, lod, sizes, out, axes)


def _reshaped(
    op: str, x: Tensor, lod: Lod, sizes: Sequence[int], out: Any, argument: Any = ()
) -> Tensor | Ragged:
    """The items of `x` in C order, under these sizes. `out` may not overlap `argument` either."""
    result = new_result(op, sizes, dtype_of(x), out, [x, *parts_of(argument)])
    for index, source in zip(indices(sizes), indices(x.shape)):
        result[index] = x[source]
    return with_lod(result, x, lod)


def _resolved(x: Tensor, given: list[int], profile: Profile) -> list[int]:
    """reshape's sizes, with a number for the -1 and for each 0 that copies a size."""
    sizes, inferred, is_empty = list(given), None, x.size == 0
    for axis, size in enumerate(sizes):
        if size == -1:
            if inferred is not None:
                raise ONE_INFERRED.broken(f"shape[{axis}] is -1, and so is shape[{inferred}]")
            inferred = axis
        elif size == 0:
            if axis >= x.ndim and not is_empty:
                raise ZERO_HAS_AXIS.broken(f"shape[{axis}] is 0, and x has rank {x.ndim}")
            if axis < x.ndim and not (profile >= PADDLE_3_3 and is_empty):
                sizes[axis] = x.shape[axis]
        elif size < 0:
            raise ONLY_MINUS_ONE.broken(f"shape[{axis}] is {size}")

    if inferred is not None:
        sizes[inferred] = _inferred_size(x, given, sizes, profile)
    elif _product(sizes) != x.size:
        raise COUNT_MATCHES.broken(
            f"shape stands for {sizes}, and x has {x.size} items",
            allowed_by=_later_profile(x, given, profile),
        )
    return sizes


def _inferred_size(x: Tensor, given: list[int], sizes: list[int], profile: Profile) -> int:
    own, others = x.shape, [size for size in sizes if size != -1]
    where = f"shape[{sizes.index(-1)}] is -1 beside the sizes {others}, and x has shape {own}"
    if 0 in others:
        if profile < PADDLE_3_3 or others.count(0) != own.count(0):
            raise UNAMBIGUOUS.broken(where, allowed_by=_later_profile(x, given, profile))
        own, others = tuple(filter(None, own)), list(filter(None, others))
    size, left_over = divmod(math.prod(own), _product(others))
    if left_over:
        raise COUNT_DIVIDES.broken(where)
    return size


def _later_profile(x: Tensor, sizes: list[int], profile: Profile) -> Profile | None:
    """For a message: one that takes the sizes which this profile has refused."""
    with suppress(InvalidArgumentError):
        if profile < PADDLE_3_3:
            _resolved(x, sizes, PADDLE_3_3)
            return PADDLE_3_3
    return None


def _product(sizes: list[int]) -> int:
    """Held to 2^64, which is past any count, since a long list's would take minutes."""
    product = 1
    for size in sizes:
        product = min(product * size, 2**64)
    return product


OUTPUTS = Output("Out"), Output("XShape", "unused")
RESHAPE = Operator(
    functions=(reshape,),
    job=Job.SHAPE,
    rules=(ONE_INFERRED, ZERO_HAS_AXIS, ONLY_MINUS_ONE, UNAMBIGUOUS, COUNT_DIVIDES, COUNT_MATCHES),
    plainest={"x": matrix(), "shape": [3, 2]},
    graph_type="reshape2",
    inputs=(
        Input("X", "x"),
        Input("ShapeTensor", "shape", "list", required=False),
        Input("Shape", "shape", required=False),
    ),
    attributes=(Attribute("shape", "shape", required=False, default=()),),
    outputs=OUTPUTS,
)
FLATTEN = Operator(
    functions=(flatten,),
    job=Job.SHAPE,
    rules=(SCALAR_AXIS, FLATTENED_IN_RANGE, AXES_ORDERED),
    plainest={"x": matrix(), "start_axis": 0, "stop_axis": 1},
    graph_type="flatten_contiguous_range",
    inputs=(Input("X", "x"),),
    attributes=(
        Attribute("start_axis", "start_axis", required=False, default=1),
        Attribute("stop_axis", "stop_axis", required=False, default=1),
    ),
    outputs=OUTPUTS,
    owed=Owed(NUMBERS),
    owed_from={PADDLE_3_3: Owed((*NUMBERS, "bool"))},
)
SQUEEZE = Operator(
    functions=(squeeze,),
    job=Job.SHAPE,
    rules=(SQUEEZED_IN_RANGE,),
    plainest={"x": matrix()[:1], "axes": [0]},
    graph_type="squeeze2",
    inputs=(Input("X", "x"),),
    attributes=(Attribute("axes", "axes", required=False),),
    outputs=OUTPUTS,
    pir={"squeeze": {"axis": "axes"}},
    owed_from={PADDLE_3_3: Owed(max_rank=8)},
)
UNSQUEEZE = Operator(
    functions=(unsqueeze,),
    job=Job.SHAPE,
    rules=(INSERTED_IN_RANGE,),
    plainest={"x": matrix(), "axes": [1]},
    graph_type="unsqueeze2",
    inputs=(
        Input("X", "x"),
        Input("AxesTensor", "axes", required=False),
        Input("AxesTensorList", "axes", "list", required=False),
    ),
    attributes=(Attribute("axes", "axes", required=False, default=()),),
    outputs=OUTPUTS,
    pir={"unsqueeze": {"axis": "axes"}},
    owed=Owed((*NUMBERS, "bool")),
    owed_from={PADDLE_3_3: Owed((*NUMBERS, "bool"), max_rank=8)},
)


def reshape_grad(
    x: Data, out_grad: Data, shape: Sizes, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    """reshape_grad gives a gradient the shape of the input."""
    (result,) = adjoint(RESHAPE_GRAD, reshape, out, profile, x=x, out_grad=out_grad, shape=shape)
    return result


def _reshape_grad_node(x: Data, out_grad: Data, shape: Sizes, profile: str) -> Tensor:
    """The node is not given a shape that came as a tensor, so its attribute may be stale."""
    sizes = as_tensor("reshape_grad", "out_grad", out_grad).shape
    return reshape_grad(x, out_grad, sizes, profile=PADDLE_3_3)  # under which a 0 is a size


RESHAPE_GRAD = gradient_record(
    RESHAPE,
    reshape_grad,
    sums=False,
    dtypes=FLOATS,
    inputs=(Input("XShape", "x", "shape"), Input("Out@GRAD", "out_grad")),
    node=_reshape_grad_node,
)


def flatten_grad(
    x: Data,
    out_grad: Data,
    start_axis: Axis = 0,
    stop_axis: Axis = -1,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """flatten_grad gives a gradient the shape of the input."""
    (result,) = adjoint(
        FLATTEN_GRAD,
        flatten,
        out,
        profile,
        x=x,
        out_grad=out_grad,
        start_axis=start_axis,
        stop_axis=stop_axis,
    )
    return result


FLATTEN_GRAD = gradient_record(FLATTEN, flatten_grad, sums=False)


def squeeze_grad(
    x: Data,
    out_grad: Data,
    axes: OptionalAxes = (),
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """squeeze_grad gives a gradient the shape of the input."""
    (result,) = adjoint(SQUEEZE_GRAD, squeeze, out, profile, x=x, out_grad=out_grad, axes=axes)
    return result


SQUEEZE_GRAD = gradient_record(SQUEEZE, squeeze_grad, sums=False, dtypes=FLOATS)


def unsqueeze_grad(
    x: Data, out_grad: Data, axes: Axes, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    """unsqueeze_grad gives a gradient the shape of the input."""
    (result,) = adjoint(UNSQUEEZE_GRAD, unsqueeze, out, profile, x=x, out_grad=out_grad, axes=axes)
    return result


UNSQUEEZE_GRAD = gradient_record(UNSQUEEZE, unsqueeze_grad, sums=False, dtypes=FLOATS)
