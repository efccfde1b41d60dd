"""Valid calls of fused_embedding_seq_pool, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import (
    Call,
    Draw,
    one_fault,
    position,
    shape,
)
from oarlock_conformance.fuzz.taking import index_count, index_into
from oarlock_conformance.fuzz.writing import terms

FAULTS = ("high", "negative", "narrow", "weight", "bools", "last", "levels", "falls", "rows")


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, *FAULTS)
    rows, width = shape(draw, 2, 2)
    steps = index_count(draw, 2 * width)
    sizes = [steps, *[2] * draw(st.booleans()), 1 + (fault == "last")]
    ids = index_into(draw, sizes, rows, fault).astype("int32" if fault == "narrow" else "int64")
    cuts = sorted(position(draw, steps + 1) for _ in range(draw(st.integers(0, 3))))
    level = [0, *([steps, 0] if fault == "falls" else cuts), steps + (fault == "rows")]
    lod = [[0, len(level) - 1]] * (fault == "levels") + [level]
    dtype = draw(st.sampled_from(["float32", "float64"]))
    weight = terms(draw, [rows, width] + [1] * (fault == "weight"), dtype)
    weight = weight.astype(bool) if fault == "bools" else weight
    padding_idx = -1 if fault else draw(st.sampled_from([-1, 0, int(ids.flat[0])]))
    combiner = "mean" if not fault and draw(st.integers(0, 3)) == 3 else "sum"
    args = {"ids": (ids, lod), "weight": weight, "padding_idx": padding_idx}
    return Call(args, graph_attrs={"combiner": combiner})
