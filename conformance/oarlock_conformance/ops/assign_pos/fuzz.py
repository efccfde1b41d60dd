"""Valid calls of assign_pos, and calls one step outside a rule."""

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.families import narrowed
from oarlock_conformance.fuzz.parts import (
    EXCESS,
    Call,
    Draw,
    integers,
    one_fault,
    position,
    shape,
    size,
)


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "mixed", "dtype", "falls", "length", "expert", "counts")
    experts = size(draw)
    x = integers(draw, shape(draw, 1, 2), -draw(st.integers(0, 1)), experts)
    cum_count = np.bincount(x[x >= 0], minlength=experts).cumsum()
    length, slot = cum_count[-1:].copy(), position(draw, x.size)
    if fault == "falls":
        cum_count = np.append(cum_count[0] + 1, cum_count)
    elif fault == "length":
        length += draw(st.sampled_from([1, -1]))
    elif fault == "expert":
        x.flat[slot] = experts + draw(EXCESS)
    elif fault == "counts":
        x.flat[slot] = (x.flat[slot] + 2) % (experts + 1) - 1  # the next expert, or dropped
    x, cum_count = narrowed(draw, fault, x, cum_count)
    args = {"x": x, "cum_count": cum_count, "eff_num_len": length}
    return Call(args, may_overwrite=["cum_count"])
