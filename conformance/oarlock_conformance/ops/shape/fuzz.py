"""Valid calls of shape, and calls one step outside a rule."""

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import EXCESS, MOVED_DTYPES, Call, Draw, one_fault, values
from oarlock_conformance.fuzz.shapes import any_shape


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "size", "")
    dtype = draw(st.sampled_from(MOVED_DTYPES))
    if fault:  # only an empty tensor can be so long and cost nothing
        x = np.empty(draw(st.permutations([0, 2, 2**31 - 1 + draw(EXCESS)])), dtype)
    else:
        x = values(draw, any_shape(draw), dtype)
    return Call({"x": x})
