"""index_select takes the slices of a tensor that a list of indices names along one axis."""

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
from oarlock_reference.spec.errors import InvalidArgumentError
from oarlock_reference.spec.gradients import adjoint, gradient_record
from oarlock_reference.spec.lod import tensor_and_lod, with_lod
from oarlock_reference.spec.plainest import int64, matrix
from oarlock_reference.spec.ragged import Ragged
from oarlock_reference.spec.roles import Axis, Data, Index, Rows
from oarlock_reference.spec.taking import IndexRules

OP = "index_select"
AXIS_IN_RANGE = Rule(
    f"{OP}.axis_in_range", "source", "`axis` is from -rank to rank - 1 of `x`.", OutOfRangeError
)
INDEX_SHAPE = Rule(f"{OP}.index_shape", "source", "`index` has shape `[n]` or `[n, 1]`.")
INDEX_NOT_EMPTY = Rule(
    f"{OP}.index_not_empty", "source", "`index` is not empty.", origin_from={PADDLE_3_3: None}
)
INDEX_RULES = IndexRules(OP, InvalidArgumentError, if_empty="source")


def index_select(
    x: Rows, index: Index, axis: Axis = 0, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor | Ragged:
    profile = OPERATOR.read_profile(profile)
    x, lod = tensor_and_lod(OP, "x", x, out)
    index = as_indices(OP, "index", index)
    axis = as_integer(OP, "axis", axis)

    if not -x.ndim <= axis < x.ndim:
        raise AXIS_IN_RANGE.broken(f"axis is {axis}, and x has rank {x.ndim}")
    axis %= x.ndim
    if index.ndim != 1 and index.shape[1:] != (1,):
        raise INDEX_SHAPE.broken(f"index has shape {index.shape}")
    if index.size == 0 and profile < PADDLE_3_3:
        raise INDEX_NOT_EMPTY.broken(f"index has shape {index.shape}")
    INDEX_RULES.check_dtype(index)
    shape = (*x.shape[:axis], index.size, *x.shape[axis + 1 :])
    result = new_result(OP, shape, dtype_of(x), out, [x, index])
    places = INDEX_RULES.read(index, [x.shape[axis]], result, profile)

    for at in indices(shape):
        result[at] = x[*at[:axis], places[at[axis]], *at[axis + 1 :]]
    return with_lod(result, x, lod)


OPERATOR = Operator(
    functions=(index_select,),
    job=Job.TAKE,
    rules=(AXIS_IN_RANGE, INDEX_SHAPE, INDEX_NOT_EMPTY, *INDEX_RULES.in_order),
    plainest={"x": matrix(), "index": int64([1, 0]), "axis": 0},
    graph_type=OP,
    inputs=(Input("X", "x"), Input("Index", "index")),
    attributes=(Attribute("dim", "axis", required=False),),
    indexed_sizes=lambda args: [args["x"].shape[int(args.get("axis", 0))]],
)


def index_select_grad(
    x: Data,
    index: Index,
    out_grad: Data,
    axis: Axis = 0,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """index_select_grad adds each slice of a gradient to the slice that was selected."""
    (result,) = adjoint(
        GRADIENT, index_select, out, profile, x=x, index=index, out_grad=out_grad, axis=axis
    )
    return result


GRADIENT = gradient_record(OPERATOR, index_select_grad, sums=True)
