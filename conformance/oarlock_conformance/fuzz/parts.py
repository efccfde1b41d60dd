"""What the operators' strategies are made of. Everything shrinks towards small and plain."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import from_dtype

from oarlock_conformance.worker.wire import Tensor

Draw = st.DrawFn
MAX_ITEMS = 1500
OWED_DTYPES = ("float32", "int64", "int32", "float16", "bool")
INDEX_DTYPES = ("int64", "int32")
FLOAT_DTYPES = ("float32", "float64", "float16")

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
    optional: bool = False  # a device may decline it
    may_overwrite: list[str] = field(default_factory=list)


def one_fault(draw: Draw, *faults: str) -> str:
    """The name of one rule to step outside of, or half the time none."""
    return draw(st.sampled_from(faults)) if draw(st.booleans()) else ""


def shape(draw: Draw, least_rank: int, most_rank: int, items: int = MAX_ITEMS) -> list[int]:
    sizes = draw(st.lists(SIZES, min_size=least_rank, max_size=most_rank))
    while math.prod(sizes) > items:
        sizes[sizes.index(max(sizes))] //= 2
    return sizes


def position(draw: Draw, count: int) -> int:
    """One that stays valid while the shrinker makes `count` smaller."""
    return draw(st.integers(0, MAX_ITEMS)) % count


def values(draw: Draw, sizes: Sequence[int], dtype: str, start: int = 1) -> Tensor:
    """Counting numbers, so that a misplaced item shows, and up to two of any value at all."""
    counting = np.arange(start, start + math.prod(sizes)) % 2000
    items = (counting % 3 == 1 if dtype == "bool" else counting).astype(dtype)
    if dtype != "bool" and draw(st.booleans()):  # so wide that no narrower type can carry them
        items = items / 3 if items.dtype.kind == "f" else items + np.iinfo(dtype).max // 3
    for item in draw(st.lists(_any_value(np.dtype(dtype)), max_size=2 if items.size else 0)):
        items[position(draw, items.size)] = item
    return items.reshape(sizes)


def _any_value(dtype: np.dtype[Any]) -> st.SearchStrategy[Any]:
    if dtype.kind == "b":
        return from_dtype(dtype)
    if dtype.kind == "f":
        bits = f"u{dtype.itemsize}"
        signalling_nan = (np.array(np.inf, dtype).view(bits) + 1).astype(bits)
        return from_dtype(dtype) | st.just(signalling_nan.view(dtype))
    limits = np.iinfo(dtype)
    return from_dtype(dtype) | st.sampled_from([limits.max, limits.min])


def integers(draw: Draw, sizes: Sequence[int], low: int, high: int, dtype: str = "int64") -> Tensor:
    """From `low` to `high`, which is excluded. Few are drawn one by one, so that they shrink."""
    count = math.prod(sizes)
    if count <= 12:
        items = np.array([draw(st.integers(low, high - 1)) for _ in range(count)])
    else:
        items = np.random.default_rng(draw(st.integers(0, 999))).integers(low, high, count)
    return items.astype(dtype).reshape(sizes)


def other_dtype(draw: Draw, dtype: str, among: Sequence[str] = OWED_DTYPES) -> str:
    return draw(st.sampled_from([other for other in among if other != dtype]))


def resized(draw: Draw, sizes: Sequence[int]) -> list[int]:
    """With one size larger by one."""
    axis = position(draw, len(sizes))
    return [size + (i == axis) for i, size in enumerate(sizes)]
