"""Valid calls of roll, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz import slices
from oarlock_conformance.fuzz.parts import (
    EXCESS,
    MOVED_DTYPES,
    Call,
    Draw,
    one_fault,
    position,
    shape,
    values,
)

SHIFTS = st.integers(-70, 70) | st.sampled_from([*slices.FAR, -(2**63)])


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "count", "axis")
    sizes = slices.maybe_empty(draw, shape(draw, 0, 6))
    rank = len(sizes)
    axes = draw(st.lists(st.integers(-rank, rank - 1), max_size=rank + 1)) if rank else []
    if fault == "axis":
        beyond = rank + draw(EXCESS)
        axes.insert(position(draw, len(axes) + 1), draw(st.sampled_from([beyond, -beyond - 1])))
    count = max(len(axes), 1) + (draw(st.sampled_from([1, -1])) if fault == "count" else 0)
    shifts = slices.in_any_form(draw, [draw(SHIFTS) for _ in range(count)])

    dtype = draw(st.sampled_from(MOVED_DTYPES))
    return Call(
        {"x": values(draw, sizes, dtype), "shifts": shifts, "axis": axes},
    )
