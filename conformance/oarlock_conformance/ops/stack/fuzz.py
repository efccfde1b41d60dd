"""Valid calls of stack, and calls one step outside a rule."""

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.cases.rows import RUNGS
from oarlock_conformance.fuzz.parts import (
    MOVED_DTYPES,
    Call,
    Draw,
    one_fault,
    other_dtype,
    position,
    resized,
    rung,
    shape,
    values,
)


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "no inputs", "shape", "rank", "axis", "dtype", "empty")
    sizes = shape(draw, int(fault in ("shape", "empty")), 5, items=300)
    count = draw(st.integers(1 + (fault in ("shape", "rank", "dtype")), 5))
    if max(sizes, default=0) in RUNGS:
        count = 2
    elif many := rung(draw, RUNGS[:2]):  # of inputs: the last rung is too slow to build
        sizes, count = [1] * len(sizes), many
    if fault == "empty":
        sizes[position(draw, len(sizes))] = 0
    dtype, rank = draw(st.sampled_from(MOVED_DTYPES)), len(sizes) + 1
    xs = [
        values(draw, sizes, dtype, start=1 + 400 * i) if i < 5 else np.full(sizes, i % 97, dtype)
        for i in range(0 if fault == "no inputs" else count)
    ]

    axis, odd = position(draw, 2 * rank), -1 - position(draw, count)
    axis = axis if axis < rank else axis - 2 * rank
    if fault == "shape":
        xs[odd] = np.ones(resized(draw, sizes), dtype)
    elif fault == "rank":
        xs[odd] = xs[odd][..., None]
    elif fault == "axis":
        axis = draw(st.sampled_from([rank, rank + 1, -rank - 1]))
    elif fault == "dtype":
        xs[odd] = np.ones(sizes, other_dtype(draw, dtype, MOVED_DTYPES))
    return Call({"xs": xs, "axis": axis})
