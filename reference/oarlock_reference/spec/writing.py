"""Writes items to their places in a result, or adds them there, one after another."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from oarlock_reference.spec.arguments import Tensor, dtype_of
from oarlock_reference.spec.results import new_result
from oarlock_reference.spec.rules import Rule
from oarlock_reference.spec.work import spend

Writes = Iterable[tuple[tuple[int, ...], Any]]  # each a place and an item

# Each dtype that can be added up, with the one that holds its running sum. Integers wrap.
SUMS = {
    **dict.fromkeys(["float16", "bfloat16", "float32"], np.float32),
    **{"float64": np.float64, "int32": np.int32, "int64": np.int64},
}
SUMMABLE = "float16, bfloat16, float32, float64, int32 or int64"


def check_summable(rule: Rule, x: Tensor) -> None:
    if x.dtype.name not in SUMS:
        raise rule.broken(f"{x.dtype} cannot be added up")


def check_same_dtype(rule: Rule, name: str, other: Tensor, x: Tensor) -> None:
    if dtype_of(other) != dtype_of(x):
        raise rule.broken(f"{name} is {other.dtype}, not {x.dtype}")


def copy_of(op: str, x: Tensor, out: Any, inputs: list[Any], writes: int) -> Tensor:
    """The result before its `writes` are made."""
    result = new_result(op, x.shape, dtype_of(x), out, inputs)
    spend(writes)
    result[...] = x
    return result


def written(result: Tensor, writes: Writes, adds: bool) -> Tensor:
    """Of two items for one place the last stays, unless it `adds`. A sum is rounded once."""
    if not adds:
        for at, item in writes:
            result[at] = item
        return result
    wide, totals = SUMS[result.dtype.name], dict[tuple[int, ...], Any]()
    with np.errstate(all="ignore"):
        for at, item in writes:
            totals[at] = totals.get(at, wide(result[at])) + wide(item)
        for at, total in totals.items():
            result[at] = total
    return result
