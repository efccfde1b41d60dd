"""Valid calls of tile, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz import slices
from oarlock_conformance.fuzz.parts import (
    MOVED_DTYPES,
    Call,
    Draw,
    one_fault,
    position,
    shape,
    values,
)


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "negative", "zero")
    sizes = slices.maybe_empty(draw, shape(draw, 0, 6, items=60))
    repeats = shape(draw, bool(fault), 6, items=40)
    if max(sizes, default=0) > 60:  # one size from the ladder is enough
        repeats = [1] * len(repeats)
    elif max(repeats, default=0) > 40:
        sizes = [min(size, 1) for size in sizes]
    if fault:
        repeats[position(draw, len(repeats))] = 0 if fault == "zero" else draw(st.integers(-3, -1))

    dtype = draw(st.sampled_from(MOVED_DTYPES))
    return Call(
        {"x": values(draw, sizes, dtype), "repeat_times": slices.in_any_form(draw, repeats)},
    )
