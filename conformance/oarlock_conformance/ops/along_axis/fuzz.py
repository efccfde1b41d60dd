"""Valid calls of the operators with an index for each item, and calls one step outside a rule."""

import math

from hypothesis import strategies as st

from oarlock_conformance.fuzz.families import from_either_end
from oarlock_conformance.fuzz.parts import (
    MOVED_DTYPES,
    Call,
    Draw,
    one_fault,
    position,
    resized,
    shape,
    values,
)
from oarlock_conformance.fuzz.taking import index_count, index_into
from oarlock_conformance.fuzz.writing import DATA_FAULTS, target_and_source, writing
from oarlock_conformance.worker.wire import Tensor

FAULTS = ("high", "low", "negative", "dtype", "rank", "axis", "larger")


def _shapes(draw: Draw, fault: str) -> tuple[list[int], Tensor, int]:
    """The shape of x, an index and an axis."""
    sizes = shape(draw, 1 + (fault == "larger"), 6, items=300)
    axis = position(draw, len(sizes))
    own = list(sizes)
    if draw(st.integers(0, 3)) == 3:
        own = [1 + position(draw, size) for size in sizes]
    own[axis] = (
        index_count(draw, math.prod(own) // own[axis])
        if fault or draw(st.integers(0, 11)) < 11
        else 0
    )
    if fault == "larger":
        own[axis - 1] = sizes[axis - 1] + 1
    index = index_into(draw, own + [1] * (fault == "rank"), sizes[axis], fault)
    return sizes, index, len(sizes) if fault == "axis" else axis


@st.composite
def _take(draw: Draw) -> Call:
    fault = one_fault(draw, *FAULTS, "scalar")
    sizes, index, axis = _shapes(draw, fault)
    x = values(draw, [] if fault == "scalar" else sizes, draw(st.sampled_from(MOVED_DTYPES)))
    return Call({"x": x, "index": index, "axis": from_either_end(draw, axis, [sizes])})


@st.composite
def _put(draw: Draw) -> Call:
    fault = one_fault(draw, *FAULTS, *DATA_FAULTS, "reduce", "value")
    sizes, index, axis = _shapes(draw, fault)
    adds, own = fault == "unsummable" or draw(st.booleans()), list(index.shape)
    if fault == "value":
        own[position(draw, len(own))] -= 1
    elif index.size < 1000 and draw(st.integers(0, 7)) == 7:
        own = resized(draw, own)
    x, value = target_and_source(draw, fault, adds, sizes, own)
    reduce = "sum" if fault == "reduce" else "add" if adds else "assign"
    axis = from_either_end(draw, axis, [sizes])
    return writing({"x": x, "index": index, "value": value, "axis": axis, "reduce": reduce}, fault)


@st.composite
def _sample(draw: Draw) -> Call:
    fault = one_fault(draw, "high", "negative", "dtype", "rank", "rows")
    rows, width = shape(draw, 2, 2)
    own = [rows + (fault == "rows"), index_count(draw, rows)] + [1] * (fault == "rank")
    x = values(draw, [rows, width], draw(st.sampled_from(MOVED_DTYPES)))
    return Call({"x": x, "index": index_into(draw, own, width, fault)})


calls = {"take_along_axis": _take, "put_along_axis": _put, "index_sample": _sample}
