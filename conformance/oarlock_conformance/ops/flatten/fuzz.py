"""Valid calls of flatten, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import MOVED_DTYPES, Call, Draw, one_fault, position, values
from oarlock_conformance.fuzz.shapes import any_shape, axis_outside

OWED_FROM = {"bool": "paddle-3.3", "float16": None}


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "scalar", "range", "order")
    own = [] if fault == "scalar" else any_shape(draw, {"range": 1, "order": 2}.get(fault, 0))
    rank = max(len(own), 1)
    axes = sorted([position(draw, rank), position(draw, rank)])
    if fault == "order":
        axes = [max(axes[1], 1), position(draw, max(axes[1], 1))]
    axes = [axis - rank * draw(st.booleans()) for axis in axes]
    if fault in ("scalar", "range"):
        axes[position(draw, 2)] = axis_outside(draw, rank)
    dtype = draw(st.sampled_from(MOVED_DTYPES))
    return Call(
        {"x": values(draw, own, dtype), "start_axis": axes[0], "stop_axis": axes[1]},
        required_from=OWED_FROM.get(dtype, "original"),
    )
