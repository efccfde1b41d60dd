"""Valid calls of set_value, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz import slices
from oarlock_conformance.fuzz.parts import (
    MOVED_DTYPES,
    Call,
    Draw,
    one_fault,
    other_dtype,
    position,
    resized,
    values,
)
from oarlock_reference import set_value
from oarlock_reference.spec import ORIGINAL
from oarlock_reference.spec.slicing import positions

SHARED_FAULTS = ("length", "axis high", "axis negative", "axis twice", "step", "order")
OWN_FAULTS = ("decrease", "not one", "unsorted", "shape", "dtype")
HARMLESS_FAULTS = ("length", "axis negative", "axis twice", "unsorted")  # with a sensible result


@st.composite
def calls(draw: Draw) -> Call:
    sizes, axes = slices.sliceable(draw)
    fault = one_fault(draw, *SHARED_FAULTS, *OWN_FAULTS)
    if not fault and draw(st.integers(0, 9)) == 9:
        axes = []
    steps = slices.steps_for(draw, axes, forwards=fault in HARMLESS_FAULTS)
    starts, ends = slices.bounds_for(draw, sizes, axes, steps)
    decrease = slices.decreased(draw, sizes, axes, starts, ends, steps)
    room = min(2, 6 - len(sizes) + len(decrease))  # the target stays within the ranks that are owed
    none = sorted(draw(st.lists(st.integers(0, len(sizes)), max_size=room)))

    counts = sizes.copy()
    for axis, start, end, step in zip(axes, starts, ends, steps):
        counts[axis] = len(positions(start, end, step, sizes[axis], ORIGINAL))
    value_sizes = _broadcasting_to(draw, counts, decrease, none)
    if fault == "shape":
        value_sizes = resized(draw, value_sizes or [1])
    dtype = draw(st.sampled_from(MOVED_DTYPES))
    x = values(draw, sizes, dtype)
    value = values(draw, value_sizes, other_dtype(draw, dtype) if fault == "dtype" else dtype, 1001)

    natural = None
    if fault in HARMLESS_FAULTS:
        natural = slices.natural(set_value, x, value, axes, starts, ends, steps, decrease, none)
    if fault in SHARED_FAULTS:
        slices.spoil(draw, fault, sizes, axes, starts, ends, steps)
    elif fault == "decrease":
        decrease.append(len(sizes))
    elif fault == "not one":
        starts[0], ends[0], steps[0] = 0, draw(st.sampled_from([2, 0])), 1
        decrease = sorted({*decrease, axes[0]})
    elif fault == "unsorted":
        none.insert(0, -1)

    return Call(
        {
            "x": x,
            "value": value,
            "axes": axes,
            "starts": slices.in_any_form(draw, starts),
            "ends": slices.in_any_form(draw, ends),
            "steps": slices.in_any_form(draw, steps),
            "decrease_axes": decrease,
            "none_axes": none,
        },
        natural=natural,
    )


def _broadcasting_to(
    draw: Draw, counts: list[int], decrease: list[int], none: list[int]
) -> list[int]:
    """The shape of a value for a slice with these counts of items."""
    target = []
    for axis, count in enumerate(counts):
        target += [1] * none.count(axis) + ([] if axis in decrease else [count])
    target += [1] * none.count(len(counts))
    kept = target[position(draw, len(target) + 1) :]
    return [1 if draw(st.integers(0, 3)) == 3 else size for size in kept]
