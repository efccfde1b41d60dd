"""concat joins tensors along an axis. It is what concat_p is lowered to."""

from oarlock_reference.spec import (
    Attribute,
    Input,
    Job,
    Operator,
    Tensor,
    as_integer,
    as_list,
    as_tensor,
    dtype_of,
    indices,
    new_result,
)
from oarlock_reference.spec.joining import JoinRules
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.roles import Axis, DataList

OP = "concat"
JOIN_RULES = JoinRules(OP, origin="framework")


def concat(
    xs: DataList, axis: Axis = 0, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    OPERATOR.read_profile(profile)
    xs = [as_tensor(OP, f"input {n}", x) for n, x in enumerate(as_list(OP, "xs", xs), 1)]
    shape, axis = JOIN_RULES.check(xs, as_integer(OP, "axis", axis))
    result = new_result(OP, shape, dtype_of(xs[0]), out, xs)

    start = 0
    for x in xs:
        for index in indices(x.shape):
            result[*index[:axis], start + index[axis], *index[axis + 1 :]] = x[index]
        start += x.shape[axis]
    return result


OPERATOR = Operator(
    functions=(concat,),
    job=Job.JOIN,
    rules=JOIN_RULES.in_order,
    plainest={"xs": [matrix(), matrix(6)], "axis": 0},
    graph_type=OP,
    inputs=(
        Input("X", "xs", "list", missing_rule=JOIN_RULES.inputs_given),
        Input("AxisTensor", "axis", "integer", required=False),
    ),
    attributes=(Attribute("axis", "axis", required=False),),
    pir={OP: {"x": "xs"}},
)
