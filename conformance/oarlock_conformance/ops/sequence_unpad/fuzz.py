"""Valid calls of sequence_unpad, and calls one step outside a rule."""

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import (
    MOVED_DTYPES,
    Call,
    Draw,
    integers,
    one_fault,
    position,
    shape,
    values,
)


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "rank", "count", "column", "int32", "negative", "long", "empty")
    if fault == "empty":  # few different calls, since each new one can cost Paddle its process
        x = np.ones(draw(st.sampled_from([(0, 2), (2, 2), (2, 0)])), "float32")
        return Call({"x": x, "length": np.zeros(len(x), "int64")})
    sizes = shape(draw, 2, 4)
    x = values(draw, sizes, draw(st.sampled_from(MOVED_DTYPES)))
    length = integers(draw, sizes[:1], 0, sizes[1] + 1)
    length[position(draw, len(length))] = draw(st.integers(1, sizes[1]))
    if fault == "rank":
        x = x.reshape(-1)[: len(x)]
    elif fault == "count":
        length = length[1:] if draw(st.booleans()) else length.repeat(2)
    elif fault == "column":
        length = length[:, None]
    elif fault == "int32":
        length = length.astype("int32")
    elif fault == "negative":  # with no row to copy, or Paddle would write past its result
        length[:] = 0
        length[position(draw, len(length))] = -draw(st.integers(1, 1000))
    elif fault == "long":  # by little, since Paddle allocates before it checks
        length[position(draw, len(length))] = sizes[1] + draw(st.sampled_from([1, 2, 1000]))
    return Call({"x": x, "length": length})
