"""concat_grad cuts the gradient of concat's result into one piece an input."""

from typing import Any

from oarlock_reference.spec import (
    Attribute,
    Input,
    Job,
    Operator,
    Output,
    Rule,
    Tensor,
    as_integer,
    as_list,
    as_tensor,
    dtype_of,
    indices,
    new_result,
)
from oarlock_reference.spec.joining import JoinRules
from oarlock_reference.spec.owed import FLOATS, Owed
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.roles import Axis, Data, DataList, Integers

OP = "concat_grad"
JOIN_RULES = JoinRules(OP, origin="guard")  # Paddle trusts that the forward call has checked
GRAD_DTYPE = Rule(f"{OP}.grad_dtype", "guard", "`out_grad` has the inputs' dtype.")
GRAD_SHAPE = Rule(f"{OP}.grad_shape", "guard", "`out_grad` has the shape of the joined inputs.")
NO_GRAD_IN_RANGE = Rule(
    f"{OP}.no_grad_in_range",
    "guard",
    "Each entry of `no_grad` is the position of an input, from 0.",
)


def concat_grad(
    xs: DataList,
    out_grad: Data,
    axis: Axis = 0,
    no_grad: Integers = (),
    *,
    profile: str = "original",
) -> list[Any]:
    OPERATOR.read_profile(profile)
    xs = [as_tensor(OP, f"input {n}", x) for n, x in enumerate(as_list(OP, "xs", xs), 1)]
    out_grad = as_tensor(OP, "out_grad", out_grad)
    axis = as_integer(OP, "axis", axis)
    skipped = {as_integer(OP, "no_grad", entry) for entry in as_list(OP, "no_grad", no_grad)}

    shape, axis = JOIN_RULES.check(xs, axis)
    if dtype_of(out_grad) != dtype_of(xs[0]):
        raise GRAD_DTYPE.broken(f"out_grad is {out_grad.dtype}, not {xs[0].dtype}")
    if out_grad.shape != shape:
        raise GRAD_SHAPE.broken(f"out_grad has shape {out_grad.shape}, not {shape}")
    for position in skipped:
        if not 0 <= position < len(xs):
            raise NO_GRAD_IN_RANGE.broken(f"no_grad has {position}, for {len(xs)} inputs")

    pieces: list[Tensor | None] = [None] * len(xs)
    start = 0
    for position, x in enumerate(xs):
        if position not in skipped:
            pieces[position] = piece = new_result(OP, x.shape, dtype_of(x), None, [])
            for index in indices(x.shape):
                piece[index] = out_grad[*index[:axis], start + index[axis], *index[axis + 1 :]]
        start += x.shape[axis]
    return pieces


OPERATOR = Operator(
    functions=(concat_grad,),
    job=Job.JOIN,
    rules=(*JOIN_RULES.in_order, GRAD_DTYPE, GRAD_SHAPE, NO_GRAD_IN_RANGE),
    plainest={"xs": [matrix()[:1], matrix(3)[:1]], "out_grad": matrix(6), "axis": 0},
    graph_type=OP,
    inputs=(
        Input("X", "xs", "list", missing_rule=JOIN_RULES.inputs_given),
        Input("Out@GRAD", "out_grad"),
        Input("AxisTensor", "axis", "integer", required=False),
    ),
    attributes=(Attribute("axis", "axis", required=False),),
    outputs=(Output("X@GRAD", "list"),),
    gradient_of="concat",
    owed=Owed(FLOATS),
)
