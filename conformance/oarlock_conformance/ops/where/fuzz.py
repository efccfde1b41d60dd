"""Valid calls of where, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import (
    MOVED_DTYPES,
    Call,
    Draw,
    integers,
    one_fault,
    position,
    resized,
    values,
)
from oarlock_conformance.fuzz.shapes import any_shape


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "shape", "condition", "mixed")
    shapes, dtype = [any_shape(draw, fault == "shape")] * 3, draw(st.sampled_from(MOVED_DTYPES))
    if fault == "shape":
        shapes[position(draw, 3)] = resized(draw, shapes[0])
    condition = integers(draw, shapes[0], 0, 2, "int32" if fault == "condition" else "bool")
    other = ("int64" if dtype == "bool" else "bool") if fault == "mixed" else dtype
    x, y = values(draw, shapes[1], dtype), values(draw, shapes[2], other, start=1001)
    return Call({"condition": condition, "x": x, "y": y})
