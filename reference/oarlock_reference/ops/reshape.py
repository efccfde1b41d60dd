"""reshape gives a tensor's items another shape, in which 0 copies a size and -1 infers one."""

import math
from typing import Any

from oarlock_reference.spec import (
    PADDLE_3_3,
    Attribute,
    Input,
    Operator,
    Output,
    Profile,
    Rule,
    Tensor,
    as_sizes,
    as_tensor,
)
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.reshaping import reshaped

OP = "reshape"
ONE_INFERRED = Rule(f"{OP}.one_inferred", "source", "At most one size is -1.")
ZERO_HAS_AXIS = Rule(
    f"{OP}.zero_has_axis",
    "source",
    "A 0 stands at a position below the rank of `x`, unless `x` is empty.",
)
ONLY_MINUS_ONE = Rule(f"{OP}.only_minus_one", "source", "A negative size is -1.")
UNAMBIGUOUS = Rule(
    f"{OP}.unambiguous",
    "source",
    "Beside a -1, no size is still 0 once sizes are copied. From paddle-3.3 on, some may be, if "
    "exactly as many are 0 as in the shape of `x`.",
)
COUNT_DIVIDES = Rule(
    f"{OP}.count_divides",
    "source",
    "Beside a -1, the product of the other sizes divides that of the sizes of `x`. If one of the "
    "other sizes is 0, both products leave out their zeros.",
)
COUNT_MATCHES = Rule(
    f"{OP}.count_matches",
    "source",
    "Without a -1, the product of the sizes is the number of items in `x`.",
)


def reshape(x: Any, shape: Any, *, out: Tensor | None = None, profile: str = "original") -> Tensor:
    profile = OPERATOR.read_profile(profile)
    x = as_tensor(OP, "x", x)
    sizes = as_sizes(OP, "shape", shape)

    inferred, is_empty = None, x.size == 0
    for axis, size in enumerate(sizes):
        if size == -1:
            if inferred is not None:
                raise ONE_INFERRED.broken(f"shape[{axis}] is -1, and so is shape[{inferred}]")
            inferred = axis
        elif size == 0:
            if axis >= x.ndim and not is_empty:
                raise ZERO_HAS_AXIS.broken(f"shape[{axis}] is 0, and x has rank {x.ndim}")
            if axis < x.ndim and not (profile >= PADDLE_3_3 and is_empty):
                sizes[axis] = x.shape[axis]
        elif size < 0:
            raise ONLY_MINUS_ONE.broken(f"shape[{axis}] is {size}")

    if inferred is not None:
        sizes[inferred] = _inferred_size(x.shape, sizes, inferred, profile)
    elif _product(sizes) != x.size:
        raise COUNT_MATCHES.broken(f"shape stands for {sizes}, and x has {x.size} items")
    return reshaped(OP, x, sizes, out, shape)


def _product(sizes: list[int]) -> int:
    """Held to 2^64, which is past any count, since a long list's would take minutes."""
    product = 1
    for size in sizes:
        product = min(product * size, 2**64)
    return product


def _inferred_size(own: tuple[int, ...], sizes: list[int], axis: int, profile: Profile) -> int:
    others = sizes[:axis] + sizes[axis + 1 :]
    where = f"shape[{axis}] is -1 beside the sizes {others}, and x has shape {own}"
    if 0 in others:
        if profile < PADDLE_3_3 or others.count(0) != own.count(0):
            raise UNAMBIGUOUS.broken(where)
        own, others = tuple(filter(None, own)), list(filter(None, others))
    size, left_over = divmod(math.prod(own), _product(others))
    if left_over:
        raise COUNT_DIVIDES.broken(where)
    return size


OPERATOR = Operator(
    name=OP,
    functions=(reshape,),
    rules=(ONE_INFERRED, ZERO_HAS_AXIS, ONLY_MINUS_ONE, UNAMBIGUOUS, COUNT_DIVIDES, COUNT_MATCHES),
    plainest={"x": matrix(), "shape": [3, 2]},
    graph_type="reshape2",
    inputs=(
        Input("X", "x"),
        Input("ShapeTensor", "shape", "list", required=False),
        Input("Shape", "shape", required=False),
    ),
    attributes=(Attribute("shape", "shape", required=False, default=()),),
    outputs=(Output("Out"), Output("XShape", "unused")),
)
