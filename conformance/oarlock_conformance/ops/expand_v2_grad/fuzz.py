"""Valid calls of expand_v2_grad, and calls one step outside a rule."""

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.families import broadcast_shapes
from oarlock_conformance.fuzz.parts import (
    FLOAT_DTYPES,
    GRADIENT_DTYPES,
    INDEX_DTYPES,
    Call,
    Draw,
    integers,
    one_fault,
    other_dtype,
    position,
)


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "dtype", "mixed", "rank", "mismatch")
    (small, large), dtype = (
        broadcast_shapes(draw),
        draw(st.sampled_from(GRADIENT_DTYPES + INDEX_DTYPES)),
    )
    if fault == "rank":
        small = [1, *large]
    elif fault == "mismatch":
        axis = -1 - position(draw, len(small))
        small[axis] = large[axis] + 1
    # Few enough are not 0 that any partial sum is exact, so no order of summation is at fault.
    x, grad = np.zeros(small, dtype), integers(draw, large, -1, 2, dtype)
    if x.itemsize == 2:
        grad.reshape(-1)[128:-128] = 0
    if fault == "dtype":
        x, grad = np.zeros(small, "int16"), np.zeros(large, "int16")
    elif fault == "mixed":
        grad = grad.astype(other_dtype(draw, dtype, FLOAT_DTYPES))
    natural = x if fault == "dtype" else None
    return Call(
        {"x": x, "out_grad": grad},
        natural=natural,
        graph_attrs={"shape": large},
    )
