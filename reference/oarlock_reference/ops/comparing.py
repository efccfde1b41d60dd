"""The six comparisons. A NaN is neither equal to, below nor above anything."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock_reference.spec import (
    Attribute,
    Input,
    Job,
    Operator,
    Tensor,
    as_profile,
    as_tensor,
    new_result,
    rules_of,
)
from oarlock_reference.spec.broadcasting import (
    SAME_DTYPE,
    SHAPES_BROADCAST,
    check_same_dtype,
    common_shape,
    repeated_numbers,
)
from oarlock_reference.spec.numbers import (
    NUMBER_DTYPE,
    check_number,
)
from oarlock_reference.spec.owed import NUMBERS, Owed
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.roles import (
    Data,
)


def equal(x: Data, y: Data, *, out: Tensor | None = None, profile: str = "original") -> Tensor:
    """equal says for each pair of items whether `x == y`."""
    return _compared("equal", operator.eq, x, y, out, profile)


def not_equal(x: Data, y: Data, *, out: Tensor | None = None, profile: str = "original") -> Tensor:
    """not_equal says for each pair of items whether `x != y`."""
    return _compared("not_equal", operator.ne, x, y, out, profile)


def less_than(x: Data, y: Data, *, out: Tensor | None = None, profile: str = "original") -> Tensor:
    """less_than says for each pair of items whether `x < y`."""
    return _compared("less_than", operator.lt, x, y, out, profile)


def less_equal(x: Data, y: Data, *, out: Tensor | None = None, profile: str = "original") -> Tensor:
    """less_equal says for each pair of items whether `x <= y`."""
    return _compared("less_equal", operator.le, x, y, out, profile)


def greater_than(
    x: Data, y: Data, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    """greater_than says for each pair of items whether `x > y`."""
    return _compared("greater_than", operator.gt, x, y, out, profile)


def greater_equal(
    x: Data, y: Data, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    """greater_equal says for each pair of items whether `x >= y`."""
    return _compared("greater_equal", operator.ge, x, y, out, profile)


def _compared(
    op: str, relation: Callable[[Any, Any], bool], x: Any, y: Any, out: Any, profile: str
) -> Tensor:
    as_profile(op, profile)
    x, y = as_tensor(op, "x", x), as_tensor(op, "y", y)

    check_number(op, x.dtype)
    check_same_dtype(op, x, y)
    shape = common_shape(SHAPES_BROADCAST.of(op), x, y)
    result = new_result(op, shape, bool, out, [x, y])

    pairs = [*zip(repeated_numbers(x, shape), repeated_numbers(y, shape))]
    if x.dtype.kind == "c":
        pairs = [_deciding_parts(*pair) for pair in pairs]
    result.flat[:] = [relation(*pair) for pair in pairs]
    return result


def _deciding_parts(one: complex, other: complex) -> tuple[float, float]:
    """The imaginary parts count only if the real ones are equal, or if they hold a NaN."""
    if one.real == other.real or math.isnan(one.imag) or math.isnan(other.imag):
        return one.imag, other.imag
    return one.real, other.real


def _record(function: Callable[..., Tensor], *dtypes: str) -> Operator:
    return Operator(
        functions=(function,),
        job=Job.COMPARE,
        rules=rules_of(function.__name__, NUMBER_DTYPE, SAME_DTYPE, SHAPES_BROADCAST),
        plainest={"x": matrix(), "y": np.array([[1, 3, 2], [5, 5, 0]], np.float32)},
        graph_type=function.__name__,
        inputs=(Input("X", "x"), Input("Y", "y")),
        attributes=(
            Attribute("axis", None, required=False, default=-1, form="fixed"),
            Attribute("force_cpu", None, required=False),
        ),
        owed=Owed((*NUMBERS, *dtypes)),
    )


EQUAL, NOT_EQUAL = _record(equal, "bool"), _record(not_equal, "bool")
LESS_THAN, LESS_EQUAL = _record(less_than), _record(less_equal)
GREATER_THAN, GREATER_EQUAL = _record(greater_than), _record(greater_equal)
