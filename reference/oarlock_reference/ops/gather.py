"""gather takes the slices of a tensor that an index names along one axis."""

from oarlock_reference.spec import (
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    OutOfRangeError,
    Rule,
    Tensor,
    as_indices,
    as_integer,
    dtype_of,
    indices,
    new_result,
)
from oarlock_reference.spec.gradients import adjoint, gradient_record
from oarlock_reference.spec.lod import tensor_and_lod, with_lod
from oarlock_reference.spec.plainest import int64, matrix
from oarlock_reference.spec.ragged import Ragged
from oarlock_reference.spec.roles import Data, Index, OptionalAxis, Rows
from oarlock_reference.spec.taking import IndexRules

OP = "gather"
INDEX_SHAPE = Rule(
    f"{OP}.index_shape",
    "source",
    "`index` has shape `[]`, `[n]` or `[n, 1]`. From paddle-3.3 it may be `[n, 0]`.",
)
AXIS_IN_RANGE = Rule(
    f"{OP}.axis_in_range", "source", "`axis` is from -rank to rank - 1 of `x`.", OutOfRangeError
)
INDEX_RULES = IndexRules(OP, OutOfRangeError)


def gather(
    x: Rows,
    index: Index,
    axis: OptionalAxis = 0,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor | Ragged:
    profile = OPERATOR.read_profile(profile)
    x, lod = tensor_and_lod(OP, "x", x, out)
    index = as_indices(OP, "index", index)
    axis = as_integer(OP, "axis", 0 if axis is None else axis)

    width = index.shape[1:]
    if width not in ((), (1,)) and not (profile >= PADDLE_3_3 and width == (0,)):
        raise INDEX_SHAPE.broken(
            f"index has shape {index.shape}", allowed_by=PADDLE_3_3 if width == (0,) else None
        )
    if not -x.ndim <= axis < x.ndim:
        raise AXIS_IN_RANGE.broken(f"axis is {axis}, and x has rank {x.ndim}")
    axis %= x.ndim
    INDEX_RULES.check_dtype(index)
    taken = (index.size,) if index.ndim else ()  # a 0-d index removes the axis
    shape = (*x.shape[:axis], *taken, *x.shape[axis + 1 :])
    result = new_result(OP, shape, dtype_of(x), out, [x, index])
    places = INDEX_RULES.read(index, [x.shape[axis]], result, profile)

    for at in indices(shape):
        place = places[at[axis] if taken else 0]
        result[at] = x[*at[:axis], place, *at[axis + len(taken) :]]
    return with_lod(result, x, lod)


OPERATOR = Operator(
    functions=(gather,),
    job=Job.TAKE,
    rules=(INDEX_SHAPE, AXIS_IN_RANGE, *INDEX_RULES.in_order),
    plainest={"x": matrix(), "index": int64([1, 0]), "axis": 0},
    graph_type=OP,
    inputs=(
        Input("X", "x"),
        Input("Index", "index"),
        Input("Axis", "axis", "integer", required=False),
    ),
    attributes=(
        Attribute("axis", "axis", required=False),
        Attribute("overwrite", None, required=False),  # older models have it, for the gradient
    ),
    indexed_sizes=lambda args: [args["x"].shape[int(args.get("axis", 0))]],
)


def gather_grad(
    x: Data,
    index: Index,
    out_grad: Data,
    axis: OptionalAxis = 0,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """gather_grad adds each slice of a gradient to the slice that gather took."""
    (result,) = adjoint(
        GRADIENT, gather, out, profile, x=x, index=index, out_grad=out_grad, axis=axis
    )
    return result


GRADIENT = gradient_record(OPERATOR, gather_grad, sums=True)
