"""stack joins tensors of one shape along a new axis."""

from oarlock_reference.spec import (
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    Output,
    Rule,
    Tensor,
    as_integer,
    dtype_of,
    indices,
    new_result,
)
from oarlock_reference.spec.gradients import adjoint, gradient_record
from oarlock_reference.spec.lod import tensors_and_lods, with_lod
from oarlock_reference.spec.owed import FLOATS
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.ragged import Ragged
from oarlock_reference.spec.roles import Axis, Data, DataList, RowsList

OP = "stack"
INPUTS_GIVEN = Rule(f"{OP}.inputs_given", "source", "There is at least one input.")
SAME_SHAPE = Rule(f"{OP}.same_shape", "source", "Each input has the first's shape.")
AXIS_IN_RANGE = Rule(
    f"{OP}.axis_in_range", "source", "`axis` is from -rank - 1 to the rank of the inputs."
)
SAME_DTYPE = Rule(f"{OP}.same_dtype", "framework", "Each input has the first's dtype.")
NOT_EMPTY = Rule(
    f"{OP}.not_empty", "source", "The inputs have no size of 0.", origin_from={PADDLE_3_3: None}
)


def stack(
    xs: RowsList, axis: Axis = 0, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor | Ragged:
    profile = OPERATOR.read_profile(profile)
    xs, lods = tensors_and_lods(OP, xs, out)
    axis = as_integer(OP, "axis", axis)

    if not xs:
        raise INPUTS_GIVEN.broken("xs is empty")
    first = xs[0]
    for n, x in enumerate(xs, 1):
        if x.shape != first.shape:
            raise SAME_SHAPE.broken(f"input {n} has shape {x.shape}, not {first.shape}")
    rank = first.ndim + 1
    if not -rank <= axis < rank:
        raise AXIS_IN_RANGE.broken(f"axis is {axis}, and the result has rank {rank}")
    axis %= rank
    for n, x in enumerate(xs, 1):
        if dtype_of(x) != dtype_of(first):
            raise SAME_DTYPE.broken(f"input {n} is {x.dtype}, not {first.dtype}")
    if first.size == 0 and profile < PADDLE_3_3:
        raise NOT_EMPTY.broken(f"the inputs have shape {first.shape}")
    shape = (*first.shape[:axis], len(xs), *first.shape[axis:])
    result = new_result(OP, shape, dtype_of(first), out, xs)

    for position, x in enumerate(xs):
        for at in indices(x.shape):
            result[*at[:axis], position, *at[axis:]] = x[at]
    return with_lod(result, xs[0], lods[0])


OPERATOR = Operator(
    functions=(stack,),
    job=Job.JOIN,
    rules=(INPUTS_GIVEN, SAME_SHAPE, AXIS_IN_RANGE, SAME_DTYPE, NOT_EMPTY),
    plainest={"xs": [matrix(), matrix(6)], "axis": 0},
    graph_type=OP,
    inputs=(Input("X", "xs", "list", missing_rule=INPUTS_GIVEN),),
    attributes=(Attribute("axis", "axis", required=False),),
    outputs=(Output("Y"),),
    pir={OP: {"x": "xs"}},
)


def stack_grad(
    xs: DataList, out_grad: Data, axis: Axis = 0, *, profile: str = "original"
) -> list[Tensor]:
    """stack_grad cuts a gradient into one for each input."""
    return adjoint(GRADIENT, stack, None, profile, xs=xs, out_grad=out_grad, axis=axis)


GRADIENT = gradient_record(OPERATOR, stack_grad, sums=False, dtypes=FLOATS)
