"""Valid calls of number_count, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import (
    EXCESS,
    Call,
    Draw,
    integers,
    one_fault,
    position,
    shape,
    size,
)


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "dtype", "range")
    upper_range = size(draw)
    numbers = integers(draw, shape(draw, 1, 2), -1, upper_range + 1)
    numbers.flat[position(draw, numbers.size)] += draw(EXCESS)
    return Call(
        {
            "numbers": numbers.astype("int32") if fault == "dtype" else numbers,
            "upper_range": -upper_range if fault == "range" else upper_range,
        }
    )
