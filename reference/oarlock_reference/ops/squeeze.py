"""squeeze removes axes of size 1: those that are named, or else all."""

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
)
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.reshaping import reshaped

OP = "squeeze"
AXIS_IN_RANGE = Rule(
    f"{OP}.axis_in_range",
    "source",
    "Each axis is from -rank to rank - 1, or is 0 or -1 if `x` has rank 0.",
)


def squeeze(
    x: Any, axes: Any = (), *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    OPERATOR.read_profile(profile)
    x = as_tensor(OP, "x", x)
    given = as_sizes(OP, "axes", axes)

    rank = max(x.ndim, 1)
    for position, axis in enumerate(given):
        if not -rank <= axis < rank:
            raise AXIS_IN_RANGE.broken(f"axes[{position}] is {axis}, and x has rank {x.ndim}")
    named = {axis % rank for axis in given} if given else range(rank)
    sizes = [size for axis, size in enumerate(x.shape) if size != 1 or axis not in named]
    return reshaped(OP, x, sizes, out, axes)


OPERATOR = Operator(
    name=OP,
    functions=(squeeze,),
    rules=(AXIS_IN_RANGE,),
    plainest={"x": matrix()[:1], "axes": [0]},
    graph_type="squeeze2",
    inputs=(Input("X", "x"),),
    attributes=(Attribute("axes", "axes", required=False),),
    outputs=(Output("Out"), Output("XShape", "unused")),
)
