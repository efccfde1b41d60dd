"""where takes each item from one of two tensors, as a condition says."""

from oarlock_reference.spec import (
    Input,
    Job,
    Operator,
    Rule,
    Tensor,
    as_profile,
    as_tensor,
    dtype_of,
    indices,
    new_result,
)
from oarlock_reference.spec.broadcasting import (
    SAME_DTYPE,
    check_same_dtype,
)
from oarlock_reference.spec.gradients import adjoint, gradient_record
from oarlock_reference.spec.owed import NUMBERS, Owed
from oarlock_reference.spec.plainest import flags, matrix
from oarlock_reference.spec.roles import (
    Data,
    Mask,
)

OP = "where"
SAME_SHAPE = Rule(f"{OP}.same_shape", "source", "`condition`, `x` and `y` have one shape.")
CONDITION_DTYPE = Rule(f"{OP}.condition_dtype", "framework", "`condition` is bool.")


def where(
    condition: Mask, x: Data, y: Data, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    as_profile(OP, profile)
    condition = as_tensor(OP, "condition", condition)
    x, y = as_tensor(OP, "x", x), as_tensor(OP, "y", y)

    if not condition.shape == x.shape == y.shape:
        raise SAME_SHAPE.broken(f"the shapes are {condition.shape}, {x.shape} and {y.shape}")
    if condition.dtype != bool:
        raise CONDITION_DTYPE.broken(f"condition is {condition.dtype}")
    check_same_dtype(OP, x, y)
    result = new_result(OP, x.shape, dtype_of(x), out, [condition, x, y])

    for at in indices(x.shape):
        result[at] = x[at] if condition[at] else y[at]
    return result


OPERATOR = Operator(
    functions=(where,),
    job=Job.COMPARE,
    rules=(SAME_SHAPE, CONDITION_DTYPE, SAME_DTYPE.of(OP)),
    plainest={"condition": flags(), "x": matrix(), "y": matrix(6)},
    graph_type=OP,
    inputs=(Input("Condition", "condition"), Input("X", "x"), Input("Y", "y")),
    owed=Owed(NUMBERS),
)


def where_grad(
    condition: Mask, x: Data, y: Data, out_grad: Data, *, profile: str = "original"
) -> tuple[Tensor, Tensor]:
    """where_grad gives each item of a gradient to the side that was chosen, and 0 to the other."""
    condition = as_tensor("where_grad", "condition", condition)
    x_grad, y_grad = adjoint(
        GRADIENT, where, None, profile, condition=condition, x=x, y=y, out_grad=out_grad
    )
    return x_grad, y_grad


GRADIENT = gradient_record(OPERATOR, where_grad, sums=False)
