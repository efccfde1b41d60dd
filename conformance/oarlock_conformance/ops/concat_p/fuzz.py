"""Valid calls of concat_p, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz.families import JOIN_FAULTS, joinable
from oarlock_conformance.fuzz.parts import (
    MOVED_DTYPES,
    Call,
    Draw,
    one_fault,
    position,
    shape,
    values,
)

MAX_INPUTS = 1025  # a table could not hold the next rung, written out


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, *JOIN_FAULTS, "var type", "overflow", "run")
    if fault == "run":
        return Call({"xs": [values(draw, shape(draw, 1, 2), "float32")], "axis": 0})
    shapes, dtypes, axis = joinable(draw, fault, MOVED_DTYPES)
    shapes, dtypes = shapes[:MAX_INPUTS], dtypes[:MAX_INPUTS]
    if not fault and len(shapes[0]) > 1 and draw(st.booleans()):
        for sizes in shapes:
            sizes[axis - 1] = -1  # unknown, off the axis
    xs = [(tuple(sizes), dtype, "lod_tensor") for sizes, dtype in zip(shapes, dtypes)]
    if fault == "var type":
        var_type = draw(st.sampled_from(["selected_rows", "lod_tensor_array"]))
        xs.insert(position(draw, len(xs) + 1), (*xs[0][:2], var_type))
    elif fault == "overflow":
        xs.append(((*shapes[0][:axis], 2**63 - 1, *shapes[0][axis + 1 :]), *xs[0][1:]))
    return Call({"xs": xs, "axis": axis}, function="infer_concat_p")
