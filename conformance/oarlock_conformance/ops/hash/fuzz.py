"""Valid calls of hash, and calls one step outside a rule."""

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import INDEX_DTYPES, Call, Draw, one_fault, shape, values
from oarlock_conformance.fuzz.ragged import nested


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "count", "modulus", "zero", "dtype", "buckets", "rank", "empty")
    if fault == "zero":  # always the same call, since each new one costs Paddle its process
        return Call({"x": np.ones((1, 1), "int64"), "num_hash": 1, "mod_by": 0})
    dtype = {"dtype": "float32", "buckets": "int32"}.get(fault, draw(st.sampled_from(INDEX_DTYPES)))
    data = values(draw, shape(draw, 2, 2, items=300), dtype)
    most = 2**31 if dtype == "int32" else 2**63 - 1
    num_hash = draw(st.integers(1, 5)) if len(data) < 1000 else 1
    mod_by = draw(st.integers(1, 2**20) | st.integers(1, most) | st.sampled_from([2**20, most]))
    if fault == "count":
        num_hash = draw(st.integers(-2, -1))
    elif fault == "modulus":
        mod_by = -draw(st.integers(1, most))
    elif fault == "buckets":  # so many that a bucket past int32 is all but certain
        mod_by = draw(st.sampled_from([2**62, 2**63 - 1]))
    elif fault == "rank":
        data = data[:, 0] if draw(st.booleans()) else data[..., None]
    elif fault == "empty":
        data, num_hash = draw(st.sampled_from([(data[:0], 2), (data[:, :0], 2), (data, 0)]))
    lod = [[0, len(data) // 2, len(data)]]
    x = draw(st.sampled_from([data, (data, lod), (data, nested(draw, lod))]))
    return Call({"x": x, "num_hash": num_hash, "mod_by": mod_by})
