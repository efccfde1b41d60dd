"""Valid calls of sequence_pad, and calls one step outside a rule."""

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import (
    MOVED_DTYPES,
    SIZES,
    Call,
    Draw,
    one_fault,
    other_dtype,
    resized,
    values,
)
from oarlock_conformance.fuzz.ragged import LOD_FAULTS, batch, lod_with


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(
        draw,
        *("long", "rank", "pad shape", "no sequences", "no rows", "nested", "short", "mixed"),
        *LOD_FAULTS,
    )
    if fault == "no rows":  # always the same call, since each new one costs Paddle its process
        x = np.ones((0, 2), "float32"), [[0, 0, 0]]
        return Call({"x": x, "pad_value": np.ones(1, "float32"), "padded_length": 2})
    (offsets, row), dtype = batch(draw, 1, 3), draw(st.sampled_from(MOVED_DTYPES))
    data, lod = values(draw, [offsets[-1], *row], dtype), lod_with(draw, fault, offsets)
    pad_shape = (
        resized(draw, row) if fault == "pad shape" else draw(st.sampled_from([[], [1], row]))
    )
    pad = values(draw, pad_shape, other_dtype(draw, dtype) if fault == "mixed" else dtype, 1000)
    longest, spare = int(np.diff(offsets).max()), draw(SIZES) - 1 if data.size < 1000 else 1
    padded_length = draw(st.sampled_from([-1, longest + spare]))
    if fault == "long":  # negative, and small when cut to 32 bits, so that it takes no memory
        padded_length -= 2**32
    elif fault == "rank":
        data = data.reshape(-1)[: offsets[-1]]
    elif fault == "no sequences":
        data, lod = data[:0], [[0]]
    elif fault == "nested":  # level 0 ends at the number of rows, and means something else
        lod.append([0] * len(data) + [len(data)])
        padded_length = len(data) if data.size < 1000 else 0  # or Paddle writes past its result
    elif fault == "short":
        padded_length = draw(st.sampled_from([longest - 1, -2]))
    return Call({"x": (data, lod), "pad_value": pad, "padded_length": padded_length})
