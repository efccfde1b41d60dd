"""Valid calls of expand_v2, and calls one step outside a rule."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.families import broadcast_shapes
from oarlock_conformance.fuzz.parts import (
    INDEX_DTYPES,
    MOVED_DTYPES,
    Call,
    Draw,
    one_fault,
    position,
    values,
)


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "short", "zero", "new", "mismatch", "negative", "scalar", "floats")
    small, large = broadcast_shapes(draw)
    old = len(large) - 1 - position(draw, len(small))  # one of x's own axes
    own = old - len(large)
    sizes: Any = [
        -1 if axis >= len(large) - len(small) and draw(st.integers(0, 3)) == 3 else size
        for axis, size in enumerate(large)
    ]
    if fault == "short":
        sizes = large[len(large) - len(small) + 1 :]
    elif fault == "zero":
        sizes[position(draw, len(sizes))] = 0
    elif fault == "new":
        small, sizes = small[-5:], [-1, *sizes[-5:]]
    elif fault == "mismatch":
        small[own] = large[old] + 1
        sizes[old] = draw(st.sampled_from([1, small[own] + 1, 2 * small[own]]))
    elif fault == "negative":
        sizes[old] = draw(st.integers(-4, -2))
    elif fault == "scalar":
        small, sizes = [], large[1:]
    x = values(draw, small, draw(st.sampled_from(MOVED_DTYPES)))

    form, index_dtype = draw(st.integers(0, 3)), draw(st.sampled_from(INDEX_DTYPES[::-1]))
    if fault == "floats":
        return Call({"x": x, "shape": np.array(large, "float32")})
    if form == 2:
        sizes = np.array(sizes, index_dtype)
    elif form == 3:
        sizes = [np.array([size], index_dtype) if draw(st.booleans()) else size for size in sizes]
    has_wide_sizes = form >= 2 and index_dtype == "int64"  # the original reads int32
    return Call(
        {"x": x, "shape": sizes},
        required_from="paddle-2.6" if has_wide_sizes else "original",
        graph_attrs={"shape": [-2] * len(sizes)},  # not yet known
    )
