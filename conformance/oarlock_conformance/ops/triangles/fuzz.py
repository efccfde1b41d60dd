"""Valid calls of each member, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import (
    MOVED_DTYPES,
    Call,
    Draw,
    values,
)
from oarlock_conformance.fuzz.shapes import any_shape


@st.composite
def calls(draw: Draw) -> Call:
    sizes = any_shape(draw, 0, 1) if draw(st.integers(0, 7)) == 7 else any_shape(draw, 2)
    diagonal = draw(
        st.integers(-4, 4) | st.integers(-70, 70) | st.sampled_from([2**31 - 2, 1 - 2**31])
    )
    return Call(
        {"x": values(draw, sizes, draw(st.sampled_from(MOVED_DTYPES))), "diagonal": diagonal}
    )
