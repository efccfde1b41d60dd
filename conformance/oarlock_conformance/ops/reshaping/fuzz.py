"""Valid calls of reshape, flatten, squeeze and unsqueeze, and calls one step outside a rule."""

import math
from typing import Any

from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import MOVED_DTYPES, Call, Draw, one_fault, position, values
from oarlock_conformance.fuzz.shapes import any_shape, axis_outside, axis_within, in_any_form


def _call(draw: Draw, shape: list[int], /, **others: Any) -> Call:
    return Call({"x": values(draw, shape, draw(st.sampled_from(MOVED_DTYPES))), **others})


@st.composite
def reshape(draw: Draw) -> Call:
    fault = one_fault(draw, "two", "zero", "negative", "empty", "left over", "count")
    own = any_shape(draw, most_rank=5 if fault == "zero" else 6)
    if fault == "empty":  # where the releases differ, and small sizes are enough
        own = draw(st.permutations([0, *draw(st.lists(st.integers(0, 4), max_size=3))]))
        sizes = draw(st.lists(st.sampled_from([0, 1, 2, 3]), max_size=3))
        sizes = draw(st.permutations([*sizes, *draw(st.sampled_from([[0, -1], [0], [-1]]))]))
    else:
        sizes = _regrouped(draw, own)
    if fault == "two":
        sizes = draw(st.permutations([-1, -1, *sizes[:4]]))
    elif fault == "zero":
        sizes = [*own, 0]
    elif fault == "negative":
        sizes = draw(st.permutations([draw(st.integers(-4, -2)), *sizes[1:]]))
    elif fault == "left over":
        sizes = draw(st.permutations([-1, math.prod(own) + 1]))
    elif fault == "count":
        sizes = [math.prod(own) + draw(st.sampled_from([1, 2**32]))]
    return _call(draw, own, shape=in_any_form(draw, sizes))


def _regrouped(draw: Draw, own: list[int]) -> list[int]:
    """As many items under another shape, in which some sizes are copied and one may be inferred."""
    kept = position(draw, len(own) + 1)
    count = draw(st.integers(int(math.prod(own[kept:]) != 1), 6 - kept))
    rest = [1] * count
    for size in own[kept:]:
        for factor in [2, size // 2] if size % 2 == 0 else [size]:
            if factor != 1:
                rest[position(draw, len(rest))] *= factor
    sizes = own[:kept] + rest
    for axis, (size, own_size) in enumerate(zip(sizes, own)):
        if size == own_size and draw(st.booleans()):
            sizes[axis] = 0
    if draw(st.booleans()) and sizes:
        sizes[position(draw, len(sizes))] = -1
    return sizes


@st.composite
def flatten(draw: Draw) -> Call:
    fault = one_fault(draw, "scalar", "range", "order")
    own = [] if fault == "scalar" else any_shape(draw, {"range": 1, "order": 2}.get(fault, 0))
    rank = max(len(own), 1)
    axes = sorted([position(draw, rank), position(draw, rank)])
    if fault == "order":
        axes = [max(axes[1], 1), position(draw, max(axes[1], 1))]
    axes = [axis - rank * draw(st.booleans()) for axis in axes]
    if fault in ("scalar", "range"):
        axes[position(draw, 2)] = axis_outside(draw, rank)
    return _call(draw, own, start_axis=axes[0], stop_axis=axes[1])


@st.composite
def squeeze(draw: Draw) -> Call:
    fault = one_fault(draw, "range", "")
    own = [1 if draw(st.booleans()) else size for size in any_shape(draw, most_rank=8)]
    rank = max(len(own), 1)
    axes = [axis_within(draw, rank) for _ in range(draw(st.integers(0, 4)))]
    if fault:
        axes.insert(position(draw, len(axes) + 1), axis_outside(draw, rank))
    return _call(draw, own, axes=in_any_form(draw, axes))


@st.composite
def unsqueeze(draw: Draw) -> Call:
    fault = one_fault(draw, "range", "")
    own = any_shape(draw, most_rank=5)
    rank = len(own) + draw(st.integers(bool(fault), 3))
    axes = [axis_within(draw, places) for places in range(len(own) + 1, rank + 1)]
    if fault:
        odd = position(draw, len(axes))
        axes[odd] = axis_outside(draw, len(own) + odd + 1)
    return _call(draw, own, axes=in_any_form(draw, axes))


calls = {"reshape": reshape, "flatten": flatten, "squeeze": squeeze, "unsqueeze": unsqueeze}
