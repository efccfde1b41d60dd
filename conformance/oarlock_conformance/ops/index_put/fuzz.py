"""Valid calls of index_put, and calls one step outside a rule."""

import math

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import (
    Call,
    Draw,
    integers,
    one_fault,
    position,
    resized,
    shape,
)
from oarlock_conformance.fuzz.taking import index_count, index_into
from oarlock_conformance.fuzz.writing import DATA_FAULTS, target_and_source, writing

FAULTS = ("high", "low", "dtype", "none", "rank", "deep", "mask", "uneven", "scalars", "value")


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, *FAULTS, *DATA_FAULTS)
    sizes = [1] * 7 if fault == "rank" else shape(draw, 1 + (fault == "uneven"), 5, items=300)
    depth = max(1 + position(draw, len(sizes)), 2 * (fault == "uneven"))
    picked = [index_count(draw, 2 * math.prod(sizes[depth:]))]
    if fault == "mask" or (not fault and draw(st.integers(0, 2)) == 2):
        mask = integers(draw, resized(draw, sizes[:depth]) if fault else sizes[:depth], 0, 2) == 1
        indices, picked = [mask], [int(mask.sum())]
    else:
        picked = [2] * draw(st.booleans()) + picked
        odd, indices = position(draw, depth), []
        for axis in range(depth):
            own = picked if axis == odd else draw(st.sampled_from([picked, picked[-1:], [1], []]))
            kind = fault or draw(st.sampled_from(["", "negative"]))
            indices.append(index_into(draw, own, sizes[axis], kind * (axis == odd)))
    first = np.zeros([], "int64")
    indices = {
        "none": [],
        "deep": [first[None]] * (len(sizes) + 1),
        "uneven": [np.zeros(2, "int64"), np.zeros(3, "int64")],
        "scalars": [first],
    }.get(fault, indices)
    target = [*picked, *sizes[depth:]]
    own = [
        1 if draw(st.integers(0, 3)) == 3 else size
        for size in target[position(draw, len(target) + 1) :]
    ]
    adds = fault == "unsummable" or draw(st.booleans())
    x, value = target_and_source(
        draw, fault, adds, sizes, [*target[:-1], target[-1] + 2] if fault == "value" else own
    )
    if adds and x.itemsize == 2 and math.prod(picked) > 200:  # a broadcast term comes many times
        value[...] = 0
    return writing({"x": x, "indices": indices, "value": value, "accumulate": adds}, fault)
