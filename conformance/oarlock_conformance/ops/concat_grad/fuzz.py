"""Valid calls of concat_grad, and calls one step outside a rule."""

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.families import JOIN_FAULTS, from_either_end, joinable
from oarlock_conformance.fuzz.parts import (
    FLOAT_DTYPES,
    GRADIENT_DTYPES,
    Call,
    Draw,
    one_fault,
    other_dtype,
    position,
    resized,
    values,
)


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, *JOIN_FAULTS, "overflow", "grad dtype", "grad shape")
    if fault == "overflow":
        return Call(
            {"xs": [np.empty((0, 2**62), "bool")] * 2, "out_grad": np.empty(0, "bool"), "axis": 1}
        )
    shapes, dtypes, axis = joinable(draw, fault, GRADIENT_DTYPES)
    joined, dtype = ([*shapes[0]], dtypes[0]) if shapes else ([1], "float32")
    if shapes and fault != "axis":
        joined[axis] = sum(sizes[axis] for sizes in shapes)
    grad = values(
        draw,
        resized(draw, joined) if fault == "grad shape" else joined,
        other_dtype(draw, dtype, FLOAT_DTYPES) if fault == "grad dtype" else dtype,
    )
    xs = [np.zeros(*spec) for spec in zip(shapes, dtypes)]
    args = {"xs": xs, "out_grad": grad, "axis": from_either_end(draw, axis, shapes)}
    if len(xs) > 1 and draw(st.integers(0, 3)) == 3:
        args["no_grad"] = [position(draw, len(xs))]
    return Call(args)
