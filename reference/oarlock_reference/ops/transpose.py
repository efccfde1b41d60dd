"""transpose puts a tensor's axes in another order."""

from oarlock_reference.spec import (
    Attribute,
    Input,
    Job,
    Operator,
    Output,
    Rule,
    Tensor,
    as_integers,
    dtype_of,
    indices,
    new_result,
)
from oarlock_reference.spec.gradients import adjoint, gradient_record
from oarlock_reference.spec.lod import tensor_and_lod
from oarlock_reference.spec.owed import FLOATS
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.roles import Axes, Data, Rows

OP = "transpose"
PERM_WITHIN_RANK = Rule(
    f"{OP}.perm_within_rank", "source", "`perm` has at most as many entries as `x` has axes."
)
AXIS_IN_RANGE = Rule(f"{OP}.axis_in_range", "source", "An axis is from -rank to rank - 1.")
AXIS_ONCE = Rule(
    f"{OP}.axis_once", "source", "Counted from the left, an axis differs from those before it."
)
PERM_COVERS_RANK = Rule(f"{OP}.perm_covers_rank", "guard", "`perm` names every axis of `x`.")


def transpose(
    x: Rows, perm: Axes, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    OPERATOR.read_profile(profile)
    x, _ = tensor_and_lod(OP, "x", x, out)
    given = as_integers(OP, "perm", perm)

    if len(given) > x.ndim:
        raise PERM_WITHIN_RANK.broken(f"perm has {len(given)} entries, and x has rank {x.ndim}")
    axes: list[int] = []
    for position, axis in enumerate(given):
        if not -x.ndim <= axis < x.ndim:
            raise AXIS_IN_RANGE.broken(f"perm[{position}] is {axis}, and x has rank {x.ndim}")
        if axis % x.ndim in axes:
            raise AXIS_ONCE.broken(f"perm[{position}] is {axis}, an axis that it has named before")
        axes.append(axis % x.ndim)
    if len(axes) < x.ndim:
        raise PERM_COVERS_RANK.broken(f"perm is {given}, and x has rank {x.ndim}")
    result = new_result(OP, [x.shape[axis] for axis in axes], dtype_of(x), out, [x, perm])

    for source in indices(x.shape):
        result[*[source[axis] for axis in axes]] = x[source]
    return result


OPERATOR = Operator(
    functions=(transpose,),
    job=Job.REORDER,
    rules=(PERM_WITHIN_RANK, AXIS_IN_RANGE, AXIS_ONCE, PERM_COVERS_RANK),
    plainest={"x": matrix(), "perm": [1, 0]},
    graph_type="transpose2",
    inputs=(Input("X", "x"),),
    attributes=(Attribute("axis", "perm"), Attribute("data_format", None, required=False)),
    outputs=(Output("Out"), Output("XShape", "unused")),
)


def transpose_grad(
    x: Data, out_grad: Data, perm: Axes, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    """transpose_grad puts a gradient's axes back in their first order."""
    (result,) = adjoint(GRADIENT, transpose, out, profile, x=x, out_grad=out_grad, perm=perm)
    return result


GRADIENT = gradient_record(OPERATOR, transpose_grad, sums=False, dtypes=FLOATS)
