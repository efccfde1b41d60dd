"""Valid calls of strided_slice, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz import slices
from oarlock_conformance.fuzz.parts import MOVED_DTYPES, Call, Draw, one_fault, values
from oarlock_reference import strided_slice


@st.composite
def calls(draw: Draw) -> Call:
    if draw(st.integers(0, 7)) == 7:
        return _decreasing_node(draw)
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


def _decreasing_node(draw: Draw) -> Call:
    """Only a graph's node can drop axes."""
    fault = one_fault(draw, "decrease", "not one")
    sizes, axes = slices.sliceable(draw)
    strides = slices.steps_for(draw, axes, forwards=True)
    starts, ends = slices.bounds_for(draw, sizes, axes, strides)
    decrease = slices.decreased(draw, sizes, axes, starts, ends, strides)
    if fault == "decrease":
        decrease.append(len(sizes))
    elif fault == "not one":
        starts[0], ends[0], strides[0] = 0, draw(st.sampled_from([2, 0])), 1
        decrease = sorted({*decrease, axes[0]})
    attrs = {"axes": axes, "starts": starts, "ends": ends, "strides": strides}
    attrs |= slices.infer_flags(attrs) | {"decrease_axis": decrease}
    inputs = {"Input": values(draw, sizes, draw(st.sampled_from(MOVED_DTYPES)))}
    return Call({"type": "strided_slice", "inputs": inputs, "attrs": attrs}, "run_op")
