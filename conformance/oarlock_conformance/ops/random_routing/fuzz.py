"""Valid calls of random_routing, and calls one step outside a rule."""

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import (
    FLOAT_DTYPES,
    Call,
    Draw,
    integers,
    one_fault,
    other_dtype,
    size,
    values,
)


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "indices", "dtype", "mixed", "choices", "shape", "prob")
    tokens, choices = size(draw), 2 + (fault == "choices")
    dtype = "int64" if fault == "dtype" else draw(st.sampled_from(FLOAT_DTYPES))
    prob_dtype = other_dtype(draw, dtype, FLOAT_DTYPES) if fault == "mixed" else dtype
    prob = values(draw, [tokens + (fault == "prob")], prob_dtype)
    if draw(st.booleans()):  # around the ties: twice the second value of token i is 4 i + 4
        prob = (4 * (np.arange(len(prob)) % 1000) + integers(draw, prob.shape, 3, 6)).astype(
            prob_dtype
        )
    return Call(
        {
            "topk_idx": values(draw, [tokens, choices], "int32" if fault == "indices" else "int64"),
            "topk_value": values(draw, [tokens, choices + (fault == "shape")], dtype),
            "prob": prob,
        }
    )
