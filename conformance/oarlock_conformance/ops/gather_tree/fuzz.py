"""Valid calls of gather_tree, and calls one step outside a rule."""

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import (
    EXCESS,
    INDEX_DTYPES,
    Call,
    Draw,
    integers,
    one_fault,
    other_dtype,
    position,
    resized,
    shape,
    values,
)


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "high", "low", "empty", "no parents", "rank", "dtype", "shape", "mixed")
    sizes, dtype = shape(draw, 3, 3), draw(st.sampled_from(INDEX_DTYPES))
    if fault in ("high", "low"):
        sizes[0] += 1  # a parent is followed only from a second step
    ids, parents = values(draw, sizes, dtype), integers(draw, sizes, 0, sizes[2], dtype)
    natural = None
    if fault in ("high", "low"):
        # It may land where no beam passes, and then the call is valid.
        excess = draw(EXCESS) % np.iinfo(dtype).max
        spot = -1 - position(draw, parents[1:].size)
        parents.flat[spot] = sizes[2] + excess if fault == "high" else -1 - excess
    elif fault == "empty":
        axis = position(draw, 3)
        ids, parents = (tensor.take([], axis) for tensor in (ids, parents))
    elif fault == "no parents":
        parents = parents[:0]
    elif fault == "rank":
        ids, parents = (ids[0], parents[0]) if draw(st.booleans()) else (ids[None], parents[None])
    elif fault == "dtype":
        ids = natural = np.zeros(sizes, "float32")
        parents = parents.astype("float32")
    elif fault == "shape":
        parents = np.zeros(resized(draw, sizes), dtype)
    elif fault == "mixed":
        parents = parents.astype(other_dtype(draw, dtype, INDEX_DTYPES))
    return Call({"ids": ids, "parents": parents}, natural=natural)
