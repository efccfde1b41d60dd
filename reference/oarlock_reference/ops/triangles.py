"""The operators that keep a triangle of each matrix, and make the rest 0."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock_reference.spec import (
    Attribute,
    Input,
    Job,
    Operator,
    Rule,
    Tensor,
    as_integer,
    as_profile,
    as_tensor,
    dtype_of,
    indices,
    new_result,
    rules_of,
)
from oarlock_reference.spec.owed import NUMBERS, Owed
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.roles import (
    Data,
    Integer,
)
from oarlock_reference.spec.slicing import parts_of

HAS_MATRICES = Rule(".has_matrices", "source", "`x` has rank 2 or more.")


def tril(
    x: Data, diagonal: Integer = 0, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    """tril keeps the items on and below a diagonal."""
    return _triangle("tril", operator.le, x, diagonal, out, profile)


def triu(
    x: Data, diagonal: Integer = 0, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    """triu keeps the items on and above a diagonal."""
    return _triangle("triu", operator.ge, x, diagonal, out, profile)


def _triangle(
    op: str, keeps: Callable[[int, int], bool], x: Any, diagonal: Any, out: Any, profile: str
) -> Tensor:
    as_profile(op, profile)
    x, inputs = as_tensor(op, "x", x), parts_of(diagonal)
    diagonal = as_integer(op, "diagonal", diagonal)

    if x.ndim < 2:
        raise HAS_MATRICES.of(op).broken(f"x has rank {x.ndim}")
    result = new_result(op, x.shape, dtype_of(x), out, [x, *inputs])

    zero = np.zeros((), x.dtype)
    for at in indices(x.shape):
        result[at] = x[at] if keeps(at[-1] - at[-2], diagonal) else zero
    return result


def _record(function: Callable[..., Tensor], is_lower: bool) -> Operator:
    return Operator(
        functions=(function,),
        job=Job.SLICE,
        rules=rules_of(function.__name__, HAS_MATRICES),
        plainest={"x": matrix(), "diagonal": 0},
        graph_type="tril_triu",
        inputs=(Input("X", "x"),),
        attributes=(
            Attribute("diagonal", "diagonal", required=False),
            Attribute("lower", None, required=is_lower, default=is_lower, form="tells"),
        ),
        owed=Owed((*NUMBERS, "bool")),
    )


TRIL, TRIU = _record(tril, is_lower=True), _record(triu, is_lower=False)
