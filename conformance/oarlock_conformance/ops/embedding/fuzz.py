"""Valid calls of embedding, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import (
    BFLOAT16,
    Call,
    Draw,
    one_fault,
    position,
    shape,
    values,
)
from oarlock_conformance.fuzz.taking import index_count, index_into


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "high", "negative", "dtype", "rank", "empty")
    rows, width = shape(draw, 2, 2)
    sizes = draw(st.lists(st.integers(1, 2), max_size=4 if width < 100 else 0))
    if draw(st.integers(0, 5)) < 5:
        sizes.append(index_count(draw, width * 2 ** sizes.count(2)))
    if fault == "empty":
        sizes, width = draw(st.sampled_from([([*sizes[1:], 0], width), (sizes, 0)]))
    ids = index_into(draw, sizes, rows, fault)
    weight = values(draw, [rows, width], draw(st.sampled_from(["float32", "float16", BFLOAT16])))
    if fault == "rank":
        weight = weight[0] if draw(st.booleans()) else weight[..., None]

    padding_idx = draw(st.sampled_from([-1, -1, 0, rows - 1]))
    if not fault and draw(st.booleans()):  # an id that occurs, however long the table
        padding_idx = int(ids.flat[position(draw, ids.size)])
    return Call({"ids": ids, "weight": weight, "padding_idx": padding_idx})
