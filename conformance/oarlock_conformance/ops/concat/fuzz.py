"""Valid calls of concat, and calls one step outside a rule."""

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.families import JOIN_FAULTS, from_either_end, joinable
from oarlock_conformance.fuzz.parts import MOVED_DTYPES, Call, Draw, one_fault, position, values


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, *JOIN_FAULTS, "overflow")
    if fault == "overflow":
        return Call({"xs": [np.empty((0, 2**62), "bool")] * 2, "axis": 1})
    shapes, dtypes, axis = joinable(draw, fault, MOVED_DTYPES)
    xs = [
        values(draw, sizes, dtype, start=1 + 400 * i) if i < 5 else np.full(sizes, i % 97, dtype)
        for i, (sizes, dtype) in enumerate(zip(shapes, dtypes))
    ]
    if xs and not fault and draw(st.integers(0, 3)) == 3:
        xs.insert(position(draw, len(xs) + 1), xs[0].take([], axis))
    return Call({"xs": xs, "axis": from_either_end(draw, axis, shapes)})
