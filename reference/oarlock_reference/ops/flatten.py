"""flatten merges a run of axes into one."""

import math
from typing import Any

from oarlock_reference.spec import (
    Attribute,
    Input,
    Operator,
    Output,
    Rule,
    Tensor,
    as_integer,
    as_tensor,
)
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.reshaping import reshaped

OP = "flatten"
SCALAR_AXIS = Rule(
    f"{OP}.scalar_axis", "source", "If `x` has rank 0, `start_axis` and `stop_axis` are 0 or -1."
)
AXIS_IN_RANGE = Rule(
    f"{OP}.axis_in_range",
    "guard",
    "Otherwise, `start_axis` and `stop_axis` are from -rank to rank - 1.",
)
AXES_ORDERED = Rule(
    f"{OP}.axes_ordered", "source", "Counted from the left, `stop_axis` is not before `start_axis`."
)


def flatten(
    x: Any,
    start_axis: int = 0,
    stop_axis: int = -1,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    OPERATOR.read_profile(profile)
    x = as_tensor(OP, "x", x)
    start_axis = as_integer(OP, "start_axis", start_axis)
    stop_axis = as_integer(OP, "stop_axis", stop_axis)

    own = x.shape or (1,)
    rank = len(own)
    for name, axis in [("start_axis", start_axis), ("stop_axis", stop_axis)]:
        if not -rank <= axis < rank:
            rule = SCALAR_AXIS if x.ndim == 0 else AXIS_IN_RANGE
            raise rule.broken(f"{name} is {axis}, and x has rank {x.ndim}")
    first, last = start_axis % rank, stop_axis % rank
    if last < first:
        raise AXES_ORDERED.broken(
            f"start_axis is {start_axis} and stop_axis is {stop_axis}, and x has rank {rank}"
        )
    return reshaped(OP, x, (*own[:first], math.prod(own[first : last + 1]), *own[last + 1 :]), out)


OPERATOR = Operator(
    name=OP,
    functions=(flatten,),
    rules=(SCALAR_AXIS, AXIS_IN_RANGE, AXES_ORDERED),
    plainest={"x": matrix(), "start_axis": 0, "stop_axis": 1},
    graph_type="flatten_contiguous_range",
    inputs=(Input("X", "x"),),
    attributes=(
        Attribute("start_axis", "start_axis", required=False, default=1),
        Attribute("stop_axis", "stop_axis", required=False, default=1),
    ),
    outputs=(Output("Out"), Output("XShape", "unused")),
)
