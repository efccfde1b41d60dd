"""Valid calls of strided_slice, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz import slices
from oarlock_conformance.fuzz.parts import MOVED_DTYPES, Call, Draw, one_fault, values
from oarlock_reference import strided_slice


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "length", "axis high", "axis negative", "axis twice", "step", "order")
    sizes, axes = slices.sliceable(draw)
    strides = slices.steps_for(draw, axes, forwards=fault == "axis twice")
    starts, ends = slices.bounds_for(draw, sizes, axes, strides)
    x = values(draw, sizes, draw(st.sampled_from(MOVED_DTYPES)))
    natural = None
    if fault == "axis twice":
        natural = slices.natural(strided_slice, x, axes, starts, ends, strides)
    slices.spoil(draw, fault, sizes, axes, starts, ends, strides)

    args = {
        "x": x,
        "axes": axes,
        "starts": slices.in_any_form(draw, starts),
        "ends": slices.in_any_form(draw, ends),
        "strides": slices.in_any_form(draw, strides),
    }
    return Call(args, natural=natural, graph_attrs=slices.infer_flags(args))
