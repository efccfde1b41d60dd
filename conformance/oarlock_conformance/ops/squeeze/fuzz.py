"""Valid calls of squeeze, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import MOVED_DTYPES, Call, Draw, one_fault, position, values
from oarlock_conformance.fuzz.shapes import any_shape, axis_outside, axis_within, in_any_form


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "range", "")
    own = [1 if draw(st.booleans()) else size for size in any_shape(draw, most_rank=8)]
    rank = max(len(own), 1)
    axes = [axis_within(draw, rank) for _ in range(draw(st.integers(0, 4)))]
    if fault:
        axes.insert(position(draw, len(axes) + 1), axis_outside(draw, rank))
    x = values(draw, own, draw(st.sampled_from(MOVED_DTYPES)))
    return Call(
        {"x": x, "axes": in_any_form(draw, axes)},
        required_from="paddle-3.3" if rank > 6 else "original",
    )
