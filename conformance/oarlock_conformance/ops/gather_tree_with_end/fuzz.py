"""Valid calls of gather_tree_with_end, and calls one step outside a rule."""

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
    fault = one_fault(
        draw,
        *("dtype", "lengths dtype", "token", "mixed", "rank", "shape", "count"),
        *("negative", "parent", "empty", "other lengths"),
    )
    sizes = shape(draw, 3, 3)
    sizes[0] += fault == "parent"  # a parent is followed only from a second step
    dtype = "int32" if fault == "token" else draw(st.sampled_from(INDEX_DTYPES))
    ids, parents = values(draw, sizes, dtype), integers(draw, sizes, 0, sizes[2], dtype)
    lengths = sizes[0] + 1 - integers(draw, sizes[1:2], 0, sizes[0] + 2, dtype)
    end_token, natural = int(ids.flat[position(draw, ids.size)]), None
    ids.reshape(-1)[:: draw(st.sampled_from([ids.size, 7, 3]))][1:] = end_token
    if fault == "dtype":
        ids, end_token = np.zeros(sizes, "float32"), 0
        parents, lengths, natural = parents.astype("float32"), lengths.astype("float32"), ids
    elif fault == "lengths dtype":
        ids, end_token = np.zeros(sizes, dtype), 0
        lengths, natural = lengths.astype("float32"), ids
    elif fault == "token":
        end_token = draw(st.sampled_from([2**31, -(2**31) - 1, end_token + 2**32]))
    elif fault == "mixed":
        parents = parents.astype(other_dtype(draw, dtype, INDEX_DTYPES))
    elif fault == "rank":
        ids, parents = (ids[0], parents[0]) if draw(st.booleans()) else (ids[None], parents[None])
    elif fault == "shape":
        parents = np.zeros(resized(draw, sizes), dtype)
    elif fault == "count":
        lengths = draw(st.sampled_from([lengths[1:], lengths.repeat(2), lengths[:, None]]))
    elif fault == "negative":  # which a backend may take as 0
        ids = natural = np.full(sizes, end_token, dtype)
        lengths[position(draw, len(lengths))] = -draw(st.integers(1, 3))
    elif fault == "parent":  # it may land where no beam passes, and then the call is valid
        excess = draw(EXCESS) % np.iinfo(dtype).max
        spot = -1 - position(draw, parents[1:].size)
        parents.flat[spot] = draw(st.sampled_from([sizes[2] + excess, -1 - excess]))
    elif fault == "empty":
        axis = position(draw, 3)
        ids, parents = (tensor.take([], axis) for tensor in (ids, parents))
        lengths = lengths[: ids.shape[1]]
    elif fault == "other lengths":  # valid, but OpenVINO's operator has one dtype for all
        lengths = lengths.astype(other_dtype(draw, dtype, INDEX_DTYPES))
    return Call(
        {"ids": ids, "parents": parents, "lengths": lengths, "end_token": end_token},
        natural=natural,
        required_from="original" if lengths.dtype == dtype else None,
    )
