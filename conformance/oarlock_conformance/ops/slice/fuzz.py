"""Valid calls of slice, and calls one step outside a rule."""

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz import slices
from oarlock_conformance.fuzz.families import from_either_end
from oarlock_conformance.fuzz.parts import MOVED_DTYPES, Call, Draw, one_fault, values
from oarlock_reference import slice


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(
        draw, "length", "axis high", "axis low", "axis twice", "order", "decrease", "not one"
    )
    sizes, axes = slices.sliceable(draw)
    starts, ends = slices.bounds_for(draw, sizes, axes, [1] * len(axes))
    decrease = [] if fault == "order" else slices.decreased(draw, sizes, axes, starts, ends)
    if fault == "decrease":
        decrease.append(len(sizes))
    elif fault == "not one":
        starts[0], ends[0] = draw(st.sampled_from([(0, 2), (0, 0)]))
        decrease = sorted({*decrease, axes[0]})
    is_last_item = not fault and axes[0] in decrease and draw(st.integers(0, 3)) == 3
    if is_last_item:
        starts[0], ends[0] = -1, 0
    if draw(st.integers(0, 3)) == 3:
        axes = [from_either_end(draw, axis, [sizes]) for axis in axes]
    x = values(draw, sizes, draw(st.sampled_from(MOVED_DTYPES)))
    slices.spoil(draw, fault, sizes, axes, starts, ends)

    natural = None
    if fault == "axis twice":
        natural = slices.natural(slice, x, axes[:-1], starts[:-1], ends[:-1], decrease)
    elif fault == "axis low":
        clamped = [max(axis, -len(sizes)) for axis in axes]
        natural = slices.natural(slice, x, clamped, starts, ends, decrease)

    args = {
        "x": x,
        "axes": axes,
        # Paddle owes the last item for -1 to 0 only where a bound is a tensor.
        "starts": np.array(starts) if is_last_item else slices.in_any_form(draw, starts),
        "ends": slices.in_any_form(draw, ends),
        "decrease_axis": decrease,
    }
    owed_from = None if is_last_item and axes[0] < 0 else "original"  # no graph of Paddle's has it
    return Call(
        args, natural=natural, required_from=owed_from, graph_attrs=slices.infer_flags(args)
    )
