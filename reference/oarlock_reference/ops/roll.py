"""roll shifts items along axes. Those that leave at one end come back at the other."""

from itertools import product

from oarlock_reference.spec import (
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    OutOfRangeError,
    Rule,
    Tensor,
    as_sizes,
    dtype_of,
    listed,
    new_result,
)
from oarlock_reference.spec.gradients import adjoint, gradient_record
from oarlock_reference.spec.lod import tensor_and_lod, with_lod
from oarlock_reference.spec.owed import NUMBERS, Owed
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.ragged import Ragged
from oarlock_reference.spec.roles import Data, OptionalAxes, Rows, Shifts
from oarlock_reference.spec.slicing import parts_of

OP = "roll"
SHIFT_COUNT = Rule(
    f"{OP}.shift_count", "source", "There is a shift for each axis, or one if `axis` is empty."
)
AXIS_IN_RANGE = Rule(
    f"{OP}.axis_in_range", "source", "An axis is from -rank to rank - 1.", OutOfRangeError
)


def roll(
    x: Rows,
    shifts: Shifts,
    axis: OptionalAxes = (),
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor | Ragged:
    OPERATOR.read_profile(profile)
    x, lod = tensor_and_lod(OP, "x", x, out)
    inputs = [x, *parts_of(shifts, axis)]
    shifts = as_sizes(OP, "shifts", listed(shifts))
    axes = as_sizes(OP, "axis", () if axis is None else listed(axis))

    if len(shifts) != max(len(axes), 1):
        raise SHIFT_COUNT.broken(f"shifts has {len(shifts)} entries, and axis has {len(axes)}")
    totals = [0] * x.ndim
    for i, (axis, shift) in enumerate(zip(axes, shifts)):
        if not -x.ndim <= axis < x.ndim:
            raise AXIS_IN_RANGE.broken(f"axis[{i}] is {axis}, and x has rank {x.ndim}")
        totals[axis] += shift
    result = new_result(OP, x.shape, dtype_of(x), out, inputs)

    if not axes:
        for position, item in enumerate(x.flat):
            result.flat[(position + shifts[0]) % x.size] = item
    elif x.size:
        places = [[(i + total) % size for i in range(size)] for total, size in zip(totals, x.shape)]
        for target, item in zip(product(*places), x.flat):
            result[target] = item
    return with_lod(result, x, lod)


OPERATOR = Operator(
    functions=(roll,),
    job=Job.REORDER,
    rules=(SHIFT_COUNT, AXIS_IN_RANGE),
    plainest={"x": matrix(), "shifts": [1], "axis": [1]},
    graph_type=OP,
    inputs=(Input("X", "x"), Input("ShiftsTensor", "shifts", required=False)),
    attributes=(
        Attribute("shifts", "shifts", required=False, default=()),
        Attribute("axis", "axis", required=False),
    ),
    owed=Owed(NUMBERS),
    owed_from={PADDLE_3_3: Owed((*NUMBERS, "bool"))},
)


def roll_grad(
    x: Data,
    out_grad: Data,
    shifts: Shifts,
    axis: OptionalAxes = (),
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """roll_grad rolls a gradient back."""
    (result,) = adjoint(
        GRADIENT, roll, out, profile, x=x, out_grad=out_grad, shifts=shifts, axis=axis
    )
    return result


GRADIENT = gradient_record(OPERATOR, roll_grad, sums=False)
