"""Valid calls of sequence_unpad, and calls one step outside a rule."""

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
    sizes = shape(draw, 2, 4)
    if fault == "empty":
        sizes[position(draw, len(sizes))] = 0
    x = values(draw, sizes, draw(st.sampled_from(MOVED_DTYPES)))
    length = integers(draw, sizes[:1], 0, sizes[1] + 1)
    if fault != "empty" and not length.any():  # which ends Paddle's process
        length[0] = sizes[1]
    if fault == "rank":
        x = x.reshape(-1)[: len(x)]
    elif fault == "count":
        length = length[1:] if draw(st.booleans()) else length.repeat(2)
    elif fault == "column":
        length = length[:, None]
    elif fault == "int32":
        length = length.astype("int32")
    elif fault in ("negative", "long"):  # by little, since Paddle allocates before it checks
        excess = draw(st.sampled_from([1, 2, 1000]))
        length[position(draw, len(length))] = sizes[1] + excess if fault == "long" else -excess
    return Call({"x": x, "length": length})
