"""Valid calls of nearest_interp, and calls one step outside a rule."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.cases.calls import each_tensor
from oarlock_conformance.fuzz.parts import (
    MOVED_DTYPES,
    Call,
    Draw,
    one_fault,
    position,
    shape,
    values,
)
from oarlock_conformance.fuzz.shapes import in_any_form

SCALES = st.sampled_from([2.0, 1.0, 1.5, 3.0, 1.7, 1.1, 0.5, 0.7, 5 / 3, 0.3])


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "rank", "three", "format", "empty", "neither", "scale", "size")
    rank = {"rank": 2, "three": 3}.get(fault) or draw(st.sampled_from([4, 4, 5]))
    sizes, is_last = (
        [min(each, 1025) for each in shape(draw, rank, rank, items=150)],
        draw(st.booleans()),
    )
    old = sizes[1:-1] if is_last else sizes[2:]
    args: dict[str, Any] = {"align_corners": draw(st.booleans())}
    if fault == "scale" or (fault != "size" and draw(st.booleans())):
        scales = [float(np.float32(max(draw(SCALES), 1 / each + 0.01))) for each in old]
        args["scale"] = [-1.0, *scales[1:]] if fault == "scale" else scales
    elif fault != "neither":
        new = [draw(st.integers(1, 2 * each + 2)) for each in old]
        size = np.array([*new[1:], 0]) if fault == "size" else in_any_form(draw, new)
        args["size"] = each_tensor(lambda each: each.astype("int32"), size)  # as Paddle needs it
    if fault == "empty":
        sizes[position(draw, rank)] = 0
    layout = "CHWN" if fault == "format" else "NHWC" if is_last else "NCHW"
    x = values(draw, sizes, draw(st.sampled_from(["float32", *MOVED_DTYPES])))
    return Call({"x": x, **args, "data_format": layout})
