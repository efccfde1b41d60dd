"""Parts that the strategies of the slices, set_value, roll and tile share."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import INDEX_DTYPES, Draw, position, shape
from oarlock_reference import PROFILES, OperatorError

FAR = [2**31 - 1, 2**31 - 1, 2**32 + 1, 2**63 - 1]


def sliceable(draw: Draw) -> tuple[list[int], list[int]]:
    """A shape, now and then an empty one, and one or more of its axes in any order."""
    sizes = maybe_empty(draw, shape(draw, 1, 6))
    axes = draw(st.permutations(range(len(sizes))))
    return sizes, axes[: 1 + position(draw, len(axes))]


def maybe_empty(draw: Draw, sizes: list[int]) -> list[int]:
    if sizes and draw(st.integers(0, 15)) == 15:
        sizes[position(draw, len(sizes))] = 0
    return sizes


def steps_for(draw: Draw, axes: Sequence[int], forwards: bool) -> list[int]:
    """Going forwards, the profiles agree on what a slice holds."""
    steps = [draw(st.sampled_from([1, 2, -1, 1, 2, -2, 3, -3, 7, 2**31 - 1])) for _ in axes]
    return [abs(step) for step in steps] if forwards else steps


def bounds_for(
    draw: Draw, sizes: Sequence[int], axes: Sequence[int], steps: Sequence[int]
) -> tuple[list[int], list[int]]:
    """Starts and ends that follow the steps, each counted from either end or out of range."""
    starts, ends = [], []
    for axis, step in zip(axes, steps):
        size = sizes[axis]
        first = position(draw, size or 1)
        last = max(first, size - 1 - position(draw, size or 1))
        start, end = (first, last + 1) if step > 0 else (last, first - 1)
        if draw(st.integers(0, 11)) == 11:
            start = end = draw(st.sampled_from([start, size, size + 2]))
        starts.append(_spelt(draw, start, size, at_top=start >= size - (step < 0)))
        ends.append(_spelt(draw, end, size, at_top=end >= size))
    return starts, ends


def _spelt(draw: Draw, bound: int, size: int, at_top: bool) -> int:
    way = draw(st.integers(0, 3))
    if way == 3 and (at_top or bound <= 0):
        far = draw(st.sampled_from([size + 1, *FAR]))
        return far if at_top else -far - 1
    return bound - size if way == 2 and bound < size else bound


def spoil(draw: Draw, fault: str, sizes: list[int], axes: list[int], *lists: list[int]) -> None:
    """Makes one of the faults that the slices share. `lists` are starts, ends and any steps."""
    i = position(draw, len(axes))
    if fault == "length":
        lists[position(draw, len(lists))].append(1)
    elif fault == "axis high":
        axes[i] = len(sizes) + draw(st.sampled_from([0, 1, 1000]))
    elif fault == "axis low":
        axes[i] = -len(sizes) - 1
    elif fault == "axis negative":
        axes[i] -= len(sizes)
    elif fault == "axis twice":
        for entries in (axes, *lists):
            entries.append(entries[i])
    elif fault == "step":
        lists[2][i] = 0
    elif fault == "order":
        lists[0][i], lists[1][i] = lists[1][i], lists[0][i]


def natural(function: Callable[..., Any], *args: Any) -> Any:
    """What a backend may give for a call that a guard refuses: the result of this sound one."""
    try:
        old, new = (function(*args, profile=name) for name in (PROFILES[0], PROFILES[-1]))
    except OperatorError:
        return None
    return old if (old.shape, old.tobytes()) == (new.shape, new.tobytes()) else None


def decreased(draw: Draw, sizes: list[int], axes: list[int], *lists: list[int]) -> list[int]:
    """Some of the axes, in rising order, whose bounds it narrows to one item."""
    chosen = []
    for i, axis in enumerate(axes):
        if sizes[axis] and draw(st.integers(0, 2)) == 2:
            item = position(draw, sizes[axis]) - draw(st.sampled_from([0, sizes[axis]]))
            for entries, entry in zip(lists, [item, item + 1 or 2**31 - 1, 1]):
                entries[i] = entry
            chosen.append(axis)
    return sorted(chosen)


def in_any_form(draw: Draw, entries: list[int]) -> Any:
    """The integers themselves, one array, or a list in which some are arrays."""
    form = draw(st.integers(0, 7))
    if form < 6 or not entries:
        return entries
    is_wide = any(not -(2**31) <= entry < 2**31 for entry in entries)
    dtype = "int64" if is_wide else draw(st.sampled_from(INDEX_DTYPES))
    if form == 6:
        return np.array(entries, dtype)
    return [np.array([each], dtype) if is_wide or draw(st.booleans()) else each for each in entries]


def infer_flags(args: dict[str, Any]) -> dict[str, Any]:
    """A graph marks its axes with -1 where bounds or strides come as tensors."""
    lists = [args.get(name, []) for name in ("starts", "ends", "strides")]
    is_plain = all(isinstance(entry, int) for entries in lists for entry in entries)
    return {"infer_flags": [1 if is_plain else -1] * len(args["axes"])}
