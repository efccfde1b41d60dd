"""Valid calls of gather_nd, and calls one step outside a rule."""

import math

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import (
    MOVED_DTYPES,
    Call,
    Draw,
    one_fault,
    position,
    shape,
    values,
)
from oarlock_conformance.fuzz.taking import INDEX_FAULTS, index_count, index_into


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, *INDEX_FAULTS, "scalar", "deep")
    least = int(fault in INDEX_FAULTS)
    sizes = shape(draw, least, 4, items=300)
    depth = len(sizes) - position(draw, len(sizes) + 1 - least)
    if fault == "unused":
        sizes.append(0)
    x = values(draw, sizes, draw(st.sampled_from(MOVED_DTYPES)))
    count = index_count(draw, max(math.prod(sizes[depth:]), depth))
    tuples = draw(st.sampled_from([[count], [], [1, count], [2, count], *[[0]] * (not fault)]))

    bounds = [*sizes, 1] if fault == "deep" else sizes[:depth]
    odd = position(draw, len(bounds)) if bounds else 0
    columns = [index_into(draw, tuples, n, fault * (i == odd)) for i, n in enumerate(bounds)]
    index = np.empty([*tuples, len(bounds)], columns[odd].dtype if columns else "int64")
    for i, column in enumerate(columns):
        index[..., i] = column
    natural = np.empty([*tuples, *sizes[depth:]], x.dtype) if fault == "unused" else None
    return Call({"x": x, "index": np.array(0) if fault == "scalar" else index}, natural=natural)
