"""Valid calls of unsqueeze, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import MOVED_DTYPES, Call, Draw, one_fault, position, values
from oarlock_conformance.fuzz.shapes import any_shape, axis_outside, axis_within, in_any_form


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "range", "")
    own = any_shape(draw, most_rank=5)
    rank = len(own) + draw(st.integers(bool(fault), 3))
    axes = [axis_within(draw, places) for places in range(len(own) + 1, rank + 1)]
    if fault:
        odd = position(draw, len(axes))
        axes[odd] = axis_outside(draw, len(own) + odd + 1)
    dtype = draw(st.sampled_from(MOVED_DTYPES))
    owed_from = "paddle-3.3" if rank > 6 else "original"
    return Call(
        {"x": values(draw, own, dtype), "axes": in_any_form(draw, axes)},
        required_from=None if dtype == "float16" else owed_from,
    )
