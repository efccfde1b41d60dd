"""Valid calls of scatter_nd_add, and calls one step outside a rule."""

import math

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import (
    Call,
    Draw,
    one_fault,
    position,
    resized,
    shape,
)
from oarlock_conformance.fuzz.taking import INDEX_FAULTS, index_count, index_into
from oarlock_conformance.fuzz.writing import DATA_FAULTS, target_and_source, writing


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, *INDEX_FAULTS, *DATA_FAULTS, "scalar", "deep", "shape")
    sizes = shape(draw, 1 + (fault == "unused"), 6, items=300)
    depth = 1 + position(draw, len(sizes) - (fault == "unused"))
    if fault == "unused":
        sizes[-1] = 0
    tuples = [
        *draw(st.lists(st.integers(1, 2), max_size=1)),
        index_count(draw, 2 * math.prod(sizes[depth:])),
    ]
    tuples = (
        tuples[-depth:]
        if fault or draw(st.integers(0, 7)) < 7
        else draw(st.sampled_from([[], [0]]))
    )
    odd = position(draw, depth)
    columns = [
        index_into(draw, tuples, sizes[axis], fault * (axis == odd)) for axis in range(depth)
    ]
    index = np.stack(columns, -1).astype(columns[odd].dtype)
    if fault in ("scalar", "deep"):
        index = np.zeros([] if fault == "scalar" else [1, len(sizes) + 1], "int64")
    rows = [*tuples, *sizes[depth:]]
    x, updates = target_and_source(
        draw, fault, True, sizes, resized(draw, rows) if fault == "shape" else rows
    )
    return writing({"x": x, "index": index, "updates": updates}, fault)
