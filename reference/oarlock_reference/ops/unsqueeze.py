"""unsqueeze inserts axes of size 1, one at a time."""

from typing import Any

from oarlock_reference.spec import (
    Attribute,
    Input,
    Operator,
    Output,
    Rule,
    Tensor,
    as_sizes,
    as_tensor,
    check_rank,
)
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.reshaping import reshaped

OP = "unsqueeze"
AXIS_IN_RANGE = Rule(
    f"{OP}.axis_in_range",
    "source",
    "Each axis is from -rank - 1 to rank, where the rank counts the axes inserted before it.",
)


def unsqueeze(x: Any, axes: Any, *, out: Tensor | None = None, profile: str = "original") -> Tensor:
    OPERATOR.read_profile(profile)
    x = as_tensor(OP, "x", x)
    given = as_sizes(OP, "axes", axes)

    for position, axis in enumerate(given):
        rank = x.ndim + position
        if not -rank - 1 <= axis <= rank:
            raise AXIS_IN_RANGE.broken(f"axes[{position}] is {axis}, and the rank by then {rank}")
    check_rank(OP, x.ndim + len(given))
    sizes = list(x.shape)
    for axis in given:
        sizes.insert(axis % (len(sizes) + 1), 1)
    return reshaped(OP, x, sizes, out, axes)


OPERATOR = Operator(
    name=OP,
    functions=(unsqueeze,),
    rules=(AXIS_IN_RANGE,),
    plainest={"x": matrix(), "axes": [1]},
    graph_type="unsqueeze2",
    inputs=(
        Input("X", "x"),
        Input("AxesTensor", "axes", required=False),
        Input("AxesTensorList", "axes", "list", required=False),
    ),
    attributes=(Attribute("axes", "axes", required=False, default=()),),
    outputs=(Output("Out"), Output("XShape", "unused")),
)
