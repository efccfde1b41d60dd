"""Valid calls of each member, and calls one step outside a rule."""

from functools import partial

from hypothesis import strategies as st

from oarlock_conformance.fuzz.numbers import (
    ANY,
    NO_NUMBER,
    broadcasting_shapes,
    single_call,
)
from oarlock_conformance.fuzz.parts import (
    MOVED_DTYPES,
    Call,
    Draw,
    integers,
    one_fault,
    values,
)


@st.composite
def _masked_select(draw: Draw) -> Call:
    fault = one_fault(draw, "shapes", "mask")
    own, masks = broadcasting_shapes(draw, fault == "shapes")
    low, high = draw(st.sampled_from([(0, 2), (0, 2), (0, 1), (1, 2), (0, 9)]))
    mask = integers(draw, masks, low, high, "int32" if fault == "mask" else "bool")
    return Call({"x": values(draw, own, draw(st.sampled_from(MOVED_DTYPES))), "mask": mask})


calls = {
    "nonzero": partial(st.composite(single_call), ("bool",) * 4 + ANY, NO_NUMBER),
    "masked_select": _masked_select,
}
