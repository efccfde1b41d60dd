"""The operators that put each line of a tensor in order. A NaN ranks above every number."""

from collections.abc import Sequence

import numpy as np

from oarlock_reference.spec import (
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    Output,
    Rule,
    Tensor,
    as_flag,
    as_integer,
    as_profile,
    as_tensor,
    dtype_of,
    new_result,
    numbers_in,
    rules_of,
    spend,
)
from oarlock_reference.spec.lines import AXIS_IN_RANGE, axis_of, lines_of
from oarlock_reference.spec.numbers import (
    REAL_DTYPE,
    check_real,
)
from oarlock_reference.spec.owed import NUMBERS, Owed
from oarlock_reference.spec.roles import (
    Axis,
    Data,
    Flag,
    Size,
)

K_POSITIVE = Rule("topk.k_positive", "source", "`k` is 1 or more.")
NOT_EMPTY = Rule("topk.not_empty", "source", "`x` has items.", origin_from={PADDLE_3_3: None})
K_WITHIN_AXIS = Rule("topk.k_within_axis", "source", "`k` is at most the size of the axis.")
UNUSED_K_WITHIN_AXIS = Rule(
    "topk.unused_k_within_axis", "guard", "That holds too where `x` is empty, or has rank 0."
)


def topk(
    x: Data,
    k: Size,
    axis: Axis = -1,
    largest: Flag = True,
    sorted: Flag = True,
    *,
    profile: str = "original",
) -> tuple[Tensor, Tensor]:
    """topk gives the k largest or smallest items along an axis, and their indices."""
    op, profile = "topk", as_profile("topk", profile)
    x = as_tensor(op, "x", x)
    k, axis = as_integer(op, "k", k), as_integer(op, "axis", axis)
    largest = as_flag(op, "largest", largest)
    as_flag(op, "sorted", sorted)

    check_real(op, x)
    axis = axis_of(op, x, axis)
    if k < 1:
        raise K_POSITIVE.broken(f"k is {k}")
    if x.size == 0 and profile < PADDLE_3_3:
        raise NOT_EMPTY.broken(f"x has shape {x.shape}")
    if k > (x.shape or (1,))[axis]:
        rule = K_WITHIN_AXIS if x.size and x.ndim else UNUSED_K_WITHIN_AXIS
        raise rule.broken(f"k is {k}, axis is {axis}, and x has shape {x.shape}")
    shape = [k if each == axis else size for each, size in enumerate(x.shape)]
    return _first_in_order(op, x, axis, largest, shape)


def argsort(
    x: Data,
    axis: Axis = -1,
    descending: Flag = False,
    stable: Flag = False,
    *,
    profile: str = "original",
) -> tuple[Tensor, Tensor]:
    """argsort sorts the items along an axis, and gives them with their indices."""
    op = "argsort"
    as_profile(op, profile)
    x = as_tensor(op, "x", x)
    axis = as_integer(op, "axis", axis)
    descending = as_flag(op, "descending", descending)
    as_flag(op, "stable", stable)

    check_real(op, x)
    return _first_in_order(op, x, axis_of(op, x, axis), descending, x.shape)


def _first_in_order(
    op: str, x: Tensor, axis: int, descending: bool, shape: Sequence[int]
) -> tuple[Tensor, Tensor]:
    """Equal items keep their order."""
    values, places = (new_result(op, shape, each, None, []) for each in (dtype_of(x), np.int64))
    if x.size:
        spend(x.size)
        ranks = [(True, 0) if number != number else (False, number) for number in numbers_in(x)]
        items, flat_values, flat_places = x.ravel(), values.reshape(-1), places.reshape(-1)
        for line, targets in zip(lines_of(x.shape, [axis]), lines_of(shape, [axis])):
            order = sorted(range(len(line)), key=lambda i: ranks[line[i]], reverse=descending)
            for target, place in zip(targets, order):
                flat_values[target], flat_places[target] = items[line[place]], place
    return values, places


TOPK = Operator(
    functions=(topk,),
    job=Job.SEARCH,
    rules=(
        *rules_of("topk", REAL_DTYPE, AXIS_IN_RANGE),
        K_POSITIVE,
        NOT_EMPTY,
        K_WITHIN_AXIS,
        UNUSED_K_WITHIN_AXIS,
    ),
    plainest={"x": np.array([[2, 3, 1], [6, 4, 5]], np.float32), "k": 2},
    graph_type="top_k_v2",
    inputs=(Input("X", "x"), Input("K", "k", "integer", required=False)),
    attributes=(
        Attribute("k", "k", required=False, default=1),
        *(Attribute(name, name, required=False) for name in ("axis", "largest", "sorted")),
    ),
    outputs=(Output("Out"), Output("Indices")),
    owed=Owed(NUMBERS),
)
ARGSORT = TOPK._replace(
    functions=(argsort,),
    rules=rules_of("argsort", REAL_DTYPE, AXIS_IN_RANGE),
    plainest={"x": TOPK.plainest["x"]},
    graph_type="argsort",
    inputs=(Input("X", "x"),),
    attributes=(
        *(Attribute(name, name, required=False) for name in ("axis", "descending")),
        Attribute("stable", "stable", required=False, unset=False),
    ),
)
