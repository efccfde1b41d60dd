"""Valid calls of sequence_pool, and calls one step outside a rule."""

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import Call, Draw, one_fault, values
from oarlock_conformance.fuzz.ragged import LOD_FAULTS, batch, lod_with, nested

POOL_TYPES = ("SUM", "AVERAGE", "SQRT", "MAX", "FIRST", "LAST")


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(
        draw, "type", "dtype", "scalar", "deep", "few rows", "nesting", "flat max", *LOD_FAULTS
    )
    pool_type = "MAX" if fault == "flat max" else draw(st.sampled_from(POOL_TYPES))
    offsets, row = batch(draw, *(0, 0) if fault == "flat max" else (pool_type == "MAX", 3))
    offsets[-1] = max(offsets[-1], len(offsets) - 1)
    if fault == "few rows":
        offsets = [0] * offsets[-1] + [0, offsets[-1]]
    lod = lod_with(draw, fault, offsets)
    data = values(draw, [offsets[-1], *row], draw(st.sampled_from(["float32", "float64"])))
    data[:: draw(st.integers(2, 4))] = -data[0]  # so that sums cancel, and maxima are negative
    pad, natural = draw(st.integers(-1000, 1000)) / 10, None
    if fault == "type":
        pool_type = draw(st.sampled_from(["MIN", "sum", "MEAN", ""]))
    elif fault == "dtype":
        data, pad = np.zeros(data.shape, "float16"), 0.0
        natural = np.zeros([len(offsets) - 1, *row], "float16")
    elif fault == "scalar":
        data, lod = np.zeros((), data.dtype), [[0, 1]]
    elif fault == "deep":
        lod = nested(draw, nested(draw, lod))
    elif fault == "nesting":
        lod = [[0, len(offsets) - draw(st.sampled_from([0, 2]))], *lod]
    elif not fault and draw(st.booleans()):
        lod = nested(draw, lod)
    return Call({"x": (data, lod), "pool_type": pool_type, "pad_value": pad}, natural=natural)
