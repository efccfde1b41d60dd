"""Valid calls of reshape, and calls one step outside a rule."""

import math

from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import MOVED_DTYPES, Call, Draw, one_fault, position, values
from oarlock_conformance.fuzz.shapes import any_shape, in_any_form


@st.composite
def calls(draw: Draw) -> Call:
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
    x = values(draw, own, draw(st.sampled_from(MOVED_DTYPES)))
    return Call({"x": x, "shape": in_any_form(draw, sizes)})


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
