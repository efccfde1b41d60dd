"""What the operators' strategies are made of. Everything shrinks towards small and plain."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import from_dtype

from oarlock_conformance.cases.rows import RUNGS
from oarlock_conformance.cases.values import PERIOD
from oarlock_conformance.worker.wire import Tensor, cycled, dtype_named

Draw = st.DrawFn
MAX_ITEMS = 1500
OWED_DTYPES = ("float32", "int64", "int32", "float16", "bool")
INDEX_DTYPES = ("int64", "int32")
FLOAT_DTYPES = ("float32", "float64", "float16")
BFLOAT16 = dtype_named("bfloat16").name  # which a device may decline
MOVED_DTYPES = (*OWED_DTYPES, BFLOAT16)
GRADIENT_DTYPES = (*FLOAT_DTYPES, BFLOAT16)

# Mostly small, and otherwise beside the width of some vector.
SIZES = st.sampled_from([1, 2, 3, 1, 2, 3, 4, 5, 1, 2, 7, 8, 9, 15, 16, 17, 31, 33, 65])
# How far outside a bound: by one, by a little, or by what a 32-bit index would drop.
EXCESS = st.sampled_from([0, 1, 1000, 2**32])


@dataclass
class Call:
    """Generated arguments. The reference, not the strategy, says what they should give."""

    args: dict[str, Any]
    function: str | None = None  # if it is not the operator's name
    natural: Any = None  # a result that is acceptable in place of a guard's refusal
    # Under an earlier profile a device may decline it, even if its dtype and rank are owed.
    required_from: str | None = "original"
    may_overwrite: list[str] = field(default_factory=list)
    graph_attrs: dict[str, Any] = field(default_factory=dict)  # that Paddle's graph has as well


def one_fault(draw: Draw, *faults: str) -> str:
    """The name of one rule to step outside of, or half the time none."""
    return draw(st.sampled_from(faults)) if draw(st.booleans()) else ""


def rung(draw: Draw, rungs: Sequence[int] = RUNGS) -> int:
    """Now and then a size past the limits of devices, the costlier the rarer. Otherwise 0."""
    if draw(st.integers(0, 23)) < 23:
        return 0
    return draw(st.sampled_from([size for k, size in enumerate(rungs) for _ in range(9 // 3**k)]))


def size(draw: Draw) -> int:
    """One size or count, of any magnitude."""
    return rung(draw) or draw(SIZES)


def shape(draw: Draw, least_rank: int, most_rank: int, items: int = MAX_ITEMS) -> list[int]:
    """Of `items` at most, or else thin, with one size from the ladder."""
    sizes = draw(st.lists(SIZES, min_size=least_rank, max_size=most_rank))
    long = rung(draw) if sizes else 0
    while math.prod(sizes) > (2 if long else items):
        sizes[sizes.index(max(sizes))] //= 2
    if long:
        sizes[position(draw, len(sizes))] = long
    return sizes


def position(draw: Draw, count: int) -> int:
    """One that stays valid while the shrinker makes `count` smaller."""
    return draw(st.integers(0, MAX_ITEMS)) % count


def values(draw: Draw, sizes: Sequence[int], dtype: str, start: int = 1) -> Tensor:
    """Counting numbers, so that a misplaced item shows, and up to two of any value at all."""
    count, kind = math.prod(sizes), np.dtype(dtype).kind
    counting: Tensor = np.arange(start, start + _distinct(count)) % 2000
    if kind != "b" and draw(st.booleans()):  # so wide that no narrower type can carry them
        counting = counting + np.iinfo(dtype).max // 3 if kind in "iu" else counting / 3
    items = (counting % 3 == 1 if kind == "b" else counting).astype(dtype)
    for item in draw(st.lists(_any_value(items.dtype), max_size=2 if items.size else 0)):
        items[position(draw, items.size)] = item
    return cycled(items, count).reshape(sizes)


def _distinct(count: int) -> int:
    """A long tensor repeats itself, so that it is short to save."""
    return count if count <= MAX_ITEMS else PERIOD


def _any_value(dtype: np.dtype[Any]) -> st.SearchStrategy[Any]:
    if dtype.kind == "b":
        return from_dtype(dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return from_dtype(dtype) | st.sampled_from([limits.max, limits.min])
    bits = np.dtype(f"u{dtype.itemsize}")
    signalling_nan = (np.array(np.inf, dtype).view(bits) + 1).astype(bits).view(dtype)
    if dtype.name == BFLOAT16:
        return from_dtype(bits).map(lambda word: word.view(dtype)) | st.just(signalling_nan)
    return from_dtype(dtype) | st.just(signalling_nan)


def integers(draw: Draw, sizes: Sequence[int], low: int, high: int, dtype: str = "int64") -> Tensor:
    """From `low` to `high`, which is excluded. Few are drawn one by one, so that they shrink."""
    count = math.prod(sizes)
    if count <= 12:
        items = np.array([draw(st.integers(low, high - 1)) for _ in range(count)])
    else:
        generator = np.random.default_rng(draw(st.integers(0, 999)))
        items = generator.integers(low, high, _distinct(count))
        items[-1] = high - 1  # which chance would miss in a wide range
    return cycled(items.astype(dtype), count).reshape(sizes)


def other_dtype(draw: Draw, dtype: str, among: Sequence[str] = OWED_DTYPES) -> str:
    return draw(st.sampled_from([other for other in among if other != dtype]))


def resized(draw: Draw, sizes: Sequence[int]) -> list[int]:
    """With one size larger by one."""
    axis = position(draw, len(sizes))
    return [size + (i == axis) for i, size in enumerate(sizes)]
