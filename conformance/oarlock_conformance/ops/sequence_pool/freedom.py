"""A sum may be taken in any order or width, and a maximum may treat NaN and zeros either way.

So a sum may be off by what its roundings can add up to, which is nothing if none of them can round.
Subnormal numbers may count as zeros, as they do in Paddle's eager mode.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from oarlock_conformance.worker.wire import Tensor, Tensors

UNDER_STRICT = True
DIVISION_ROUNDINGS = 4  # the count, its root, the reciprocal and the product


def allows(args: dict[str, Any], reference: Tensors, backend: Tensors) -> bool:
    (expected,), (actual,) = reference, backend
    (data, lod), pool_type = args["x"], args["pool_type"]
    rows, offsets, bits = np.asarray(data, expected.dtype), lod[-1], f"u{expected.itemsize}"
    for sequence, *column in np.argwhere(expected.view(bits) != actual.view(bits)):
        items = rows[offsets[sequence] : offsets[sequence + 1]][:, *column]
        with np.errstate(all="ignore"):
            if not items.size or not _may_give(pool_type, items, actual[sequence, *column]):
                return False
    return True


def _may_give(pool_type: str, items: Tensor, found: Any) -> bool:
    if pool_type in ("FIRST", "LAST"):
        return False
    if np.isnan(items).any() and np.isnan(found):
        return True
    if pool_type == "MAX":
        choices = np.concatenate([items, _flushed(items)])
        is_a_choice = ((choices == found) & (np.signbit(choices) == np.signbit(found))).any()
        return bool(is_a_choice and not (_flushed(items) > _flushed(found)).any())
    if np.isfinite(found):
        return bool(np.isfinite(items).all()) and _is_near(pool_type, items, Fraction(float(found)))
    if np.isnan(found):
        return _may_overflow(items) and _may_overflow(-items)
    signed = items * np.sign(found)
    return _may_overflow(signed) and bool((signed > -np.inf).all())


def _flushed(items: Tensor) -> Tensor:
    return np.where(abs(items) < np.finfo(items.dtype).smallest_normal, items * 0, items)


def _may_overflow(items: Tensor) -> bool:
    """Whether the positive items, added first, can reach infinity."""
    limits = np.finfo(items.dtype)
    return bool(items[items > 0].sum() * (1 + len(items) * limits.eps) > limits.max)


def _is_near(pool_type: str, items: Tensor, found: Fraction) -> bool:
    limits, count = np.finfo(items.dtype), len(items)
    terms = [Fraction(item) for item in items.tolist() if item]
    total, magnitude = sum(terms), sum(map(abs, terms))
    # Every partial sum is a multiple of the finest bit of any term.
    finest = min((Fraction(t.numerator & -t.numerator, t.denominator) for t in terms), default=0)
    divisor = Fraction({"SUM": 1, "AVERAGE": count, "SQRT": math.sqrt(count)}[pool_type])
    if pool_type == "SUM":
        roundings = count - 1 if magnitude > finest * 2 ** (limits.nmant + 1) else 0
    else:  # a port may divide each term
        roundings = count - 1 + DIVISION_ROUNDINGS
    slack = magnitude / divisor * Fraction(math.expm1(roundings * float(limits.eps) / 2))
    smallest_normal = Fraction(float(limits.smallest_normal))
    if finest / divisor < smallest_normal:  # each term and each partial sum may be flushed
        slack += 2 * len(terms) * smallest_normal
    return abs(found - total / divisor) <= slack
