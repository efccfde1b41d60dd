"""Valid calls of scatter, and calls one step outside a rule."""

import math

from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import (
    Call,
    Draw,
    one_fault,
    resized,
    shape,
)
from oarlock_conformance.fuzz.taking import INDEX_FAULTS, index_count, index_into
from oarlock_conformance.fuzz.writing import DATA_FAULTS, target_and_source, writing


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(
        draw, *INDEX_FAULTS, *DATA_FAULTS, "scalar", "shape", "rank", "count", "row", "lone"
    )
    sizes = shape(draw, 1 + (fault in ("unused", "row", "lone")), 6, items=300)
    if fault == "unused":
        sizes[-1] = 0
    count = index_count(draw, math.prod(sizes[1:])) if fault or draw(st.integers(0, 11)) < 11 else 0
    own = [] if fault == "lone" else draw(st.sampled_from([[count], [count], [count, 1]]))
    if not fault and draw(st.integers(0, 7)) == 7:
        own = []
    index = index_into(draw, [count, 2] if fault == "shape" else own, sizes[0], fault)
    rows = [*own[:1], *(resized(draw, sizes[1:]) if fault in ("row", "lone") else sizes[1:])]
    if fault == "count":
        rows[0] += draw(st.sampled_from([1, -1]))
    adds = fault == "unsummable" or draw(st.booleans())
    target = [] if fault == "scalar" else sizes
    x, updates = target_and_source(draw, fault, adds, target, rows + [1] * (fault == "rank"))
    return writing({"x": x, "index": index, "updates": updates, "overwrite": not adds}, fault)
