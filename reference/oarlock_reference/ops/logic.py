"""Logic on truth values and on bits. An item is true unless it is 0, so a NaN is true."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock_reference.spec import (
    Input,
    Job,
    Operator,
    Rule,
    Tensor,
    as_profile,
    as_tensor,
    dtype_of,
    new_result,
    numbers_in,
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
from oarlock_reference.spec.owed import IDS, Owed
from oarlock_reference.spec.plainest import flags, int64
from oarlock_reference.spec.roles import (
    Data,
)

BITS_DTYPE = Rule(".dtype", "guard", "`x` is bool or an integer.")


def logical_and(
    x: Data, y: Data, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    """logical_and says where both items are true."""
    return _combined("logical_and", operator.and_, x, y, out, profile)


def logical_or(x: Data, y: Data, *, out: Tensor | None = None, profile: str = "original") -> Tensor:
    """logical_or says where either item is true."""
    return _combined("logical_or", operator.or_, x, y, out, profile)


def logical_xor(
    x: Data, y: Data, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    """logical_xor says where just one of two items is true."""
    return _combined("logical_xor", operator.xor, x, y, out, profile)


def logical_not(x: Data, *, out: Tensor | None = None, profile: str = "original") -> Tensor:
    """logical_not says where an item is false."""
    return _changed("logical_not", operator.not_, x, out, profile)


def bitwise_and(
    x: Data, y: Data, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    """bitwise_and keeps the bits that both items have."""
    return _combined("bitwise_and", operator.and_, x, y, out, profile)


def bitwise_or(x: Data, y: Data, *, out: Tensor | None = None, profile: str = "original") -> Tensor:
    """bitwise_or keeps the bits that either item has."""
    return _combined("bitwise_or", operator.or_, x, y, out, profile)


def bitwise_xor(
    x: Data, y: Data, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    """bitwise_xor keeps the bits that just one of two items has."""
    return _combined("bitwise_xor", operator.xor, x, y, out, profile)


def bitwise_not(x: Data, *, out: Tensor | None = None, profile: str = "original") -> Tensor:
    """bitwise_not turns every bit of an item over."""
    return _changed("bitwise_not", _inverted, x, out, profile)


def _inverted(number: int) -> int:
    return not number if isinstance(number, bool) else ~number


def isnan(x: Data, *, out: Tensor | None = None, profile: str = "original") -> Tensor:
    """isnan says where an item is a NaN."""
    return _changed("isnan", lambda number: number != number, x, out, profile)


def _combined(
    op: str, combine: Callable[[Any, Any], Any], x: Any, y: Any, out: Any, profile: str
) -> Tensor:
    as_profile(op, profile)
    x, y = as_tensor(op, "x", x), as_tensor(op, "y", y)

    dtype = _result_dtype(op, x)
    check_same_dtype(op, x, y)
    shape = common_shape(SHAPES_BROADCAST.of(op), x, y)
    result = new_result(op, shape, dtype, out, [x, y])

    read = bool if dtype.kind == "b" else int
    pairs = zip(repeated_numbers(x, shape), repeated_numbers(y, shape))
    result.flat[:] = [combine(read(one), read(other)) for one, other in pairs]
    return result


def _changed(op: str, change: Callable[[Any], Any], x: Any, out: Any, profile: str) -> Tensor:
    as_profile(op, profile)
    x = as_tensor(op, "x", x)
    result = new_result(op, x.shape, _result_dtype(op, x), out, [x])

    numbers = [change(number) for number in numbers_in(x)]
    result.flat[:] = (
        [number % 256**x.itemsize for number in numbers] if x.dtype.kind == "u" else numbers
    )
    return result


def _result_dtype(op: str, x: Tensor) -> np.dtype[Any]:
    if not op.startswith("bitwise"):
        check_number(op, x.dtype)
        return np.dtype(bool)
    if x.dtype.kind not in "biu":
        raise BITS_DTYPE.of(op).broken(f"x is {x.dtype}")
    return dtype_of(x)


def _record(function: Callable[..., Tensor]) -> Operator:
    op = function.__name__
    is_bitwise, is_binary = op.startswith("bitwise"), "y" in function.__annotations__
    x, y = flags(), flags([[1, 1, 0], [0, 1, 1]])
    if is_bitwise:
        x, y = int64([[1, 2, 3], [4, 5, 6]]), int64([[3, 6, 5], [12, 1, 7]])
    of_two = [SAME_DTYPE, SHAPES_BROADCAST] * is_binary
    return Operator(
        functions=(function,),
        job=Job.COMPARE,
        rules=rules_of(op, BITS_DTYPE if is_bitwise else NUMBER_DTYPE, *of_two),
        plainest={"x": x, "y": y} if is_binary else {"x": x},
        graph_type=op,
        inputs=(Input("X", "x"), *[Input("Y", "y")] * is_binary),
        owed=Owed(("bool", *IDS * is_bitwise)),
    )


AND, OR, XOR = map(_record, [logical_and, logical_or, logical_xor])
NOT = _record(logical_not)
BIT_AND, BIT_OR, BIT_XOR = map(_record, [bitwise_and, bitwise_or, bitwise_xor])
BIT_NOT = _record(bitwise_not)
ISNAN = _record(isnan)._replace(
    plainest={"x": np.array([[1, np.nan, 3], [np.nan, np.nan, 6]], np.float32)},
    graph_type="isnan_v2",
    owed=Owed(("float32",)),
)
