"""Valid calls of sequence_enumerate, and calls one step outside a rule."""

from itertools import accumulate

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import (
    INDEX_DTYPES,
    SIZES,
    Call,
    Draw,
    one_fault,
    position,
    rung,
    values,
)


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(
        draw, "short", "long", "pad", "dtype", "no lod", "offsets", "rows", "rank", "width"
    )
    lengths, window = draw(st.lists(SIZES | st.just(0), min_size=1, max_size=5)), 1 + draw(SIZES)
    if long := rung(draw):
        lengths, window = draw(st.sampled_from([([long], 2), ([1], long), ([1] * long, 2)]))
    offsets = [0, *accumulate(lengths)]
    rows, lod, natural = offsets[-1], [offsets], None
    data = values(draw, [rows, 1], draw(st.sampled_from(INDEX_DTYPES)))
    pad = draw(st.integers(-(2**31), 2**31 - 1))
    if fault == "short":
        window = draw(st.integers(-2, 1))
    elif fault == "long":  # on no rows, so that a backend which takes it needs no memory
        data, lod, window = data[:0], [[0, 0]], window + draw(st.sampled_from([2**31 - 2, 2**32]))
        natural = np.empty((0, window), data.dtype), lod
    elif fault == "pad":  # with int32 ids, which cannot hold it
        data, lod = np.ones((1, 1), "int32"), [[0, 1]]
        pad = draw(st.sampled_from([2**31, -(2**31) - 1, 2**32 + 7]))
    elif fault == "dtype":
        data, pad = np.zeros((rows, 1), "float32"), 0
        natural = np.zeros((rows, window), "float32"), lod
    elif fault == "no lod":
        lod = []
    elif fault == "offsets":
        offsets.insert(position(draw, len(offsets)), draw(st.sampled_from([-1, rows + 1])))
    elif fault == "rows":
        lod.append([*offsets])  # a last level that is right, since Paddle looks at it early
        lod[0] = [0, len(offsets) - 1] if len(offsets) - 1 != rows else [0, rows + 1]
    elif fault == "rank":
        data = data[:, 0] if draw(st.booleans()) else data[..., None]
    elif fault == "width":
        data = data.repeat(2, 1)
    elif rows and draw(st.booleans()):
        lod.append(list(range(rows + 1)))
    return Call({"x": (data, lod), "win_size": window, "pad_value": pad}, natural=natural)
