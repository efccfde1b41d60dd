"""Valid calls of strided_slice, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz import slices
from oarlock_conformance.fuzz.parts import MOVED_DTYPES, Call, Draw, one_fault, values


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "length", "axis high", "axis low", "axis twice", "step", "order")
    sizes, axes = slices.sliceable(draw)
    strides = slices.steps_for(draw, axes)
    starts, ends = slices.bounds_for(draw, sizes, axes, strides)
    slices.spoil(draw, fault, sizes, axes, starts, ends, strides)

    args = {
        "x": values(draw, sizes, draw(st.sampled_from(MOVED_DTYPES))),
        "axes": axes,
        "starts": slices.in_any_form(draw, starts),
        "ends": slices.in_any_form(draw, ends),
        "strides": slices.in_any_form(draw, strides),
    }
    return Call(args, graph_attrs=slices.infer_flags(args))
