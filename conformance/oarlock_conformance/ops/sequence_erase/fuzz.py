"""Valid calls of sequence_erase, and calls one step outside a rule."""

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import INDEX_DTYPES, Call, Draw, integers, one_fault, size
from oarlock_conformance.fuzz.ragged import LOD_FAULTS, batch, lod_with, nested


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "token", "dtype", "column", "no rows", *LOD_FAULTS)
    offsets = [0] * draw(st.integers(2, 4)) if fault == "no rows" else batch(draw, 0, 0)[0]
    lod, dtype = lod_with(draw, fault, offsets), draw(st.sampled_from(INDEX_DTYPES))
    # Ids and tokens come from one range, so that they meet, at a stride that tests a lookup table.
    stride, span = draw(st.sampled_from([1, -1, 64, 2**16, 2**25])), draw(st.integers(1, 40))
    data = integers(draw, [offsets[-1], 1], -2, span, dtype) * stride
    count = size(draw) - 1 if len(data) < 1000 else 3
    tokens, natural = (integers(draw, [count], -2, span) * stride).tolist(), None
    if dtype == "int64" and draw(st.booleans()):
        data[::3] += 2**32  # equal to a token only in the low half
    if fault == "token":  # which no id equals, so a backend that takes it erases nothing
        tokens, natural = [draw(st.sampled_from([2**31, -(2**31) - 1, 2**33]))], (data, lod)
    elif fault == "dtype":
        data, tokens = np.zeros(data.shape, "float32"), [1]
        natural = data, lod
    elif fault == "column":
        data = draw(st.sampled_from([data[:, 0], data[..., None], data.repeat(2, 1)]))
    elif not fault and draw(st.booleans()):
        lod = nested(draw, lod)
    return Call({"x": (data, lod), "tokens": tokens}, natural=natural)
