"""Valid calls of each member, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz.numbers import (
    ANY,
    NO_NUMBER,
    pair_call,
)
from oarlock_conformance.fuzz.parts import (
    Call,
    Draw,
)


@st.composite
def calls(draw: Draw) -> Call:
    return pair_call(draw, ANY, NO_NUMBER)
