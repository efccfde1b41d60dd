"""Valid calls of split, and calls one step outside a rule."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.cases.rows import RUNGS
from oarlock_conformance.fuzz.families import from_either_end
from oarlock_conformance.fuzz.parts import (
    INDEX_DTYPES,
    MOVED_DTYPES,
    SIZES,
    Call,
    Draw,
    position,
    rung,
    shape,
    values,
)

COUNT_FAULTS = ("zero", "remainder", "countless")
SECTION_FAULTS = ("empty axis", "two rests", "minus two", "no rest", "sum")
# Chosen by position, which Hypothesis varies more than it would a choice among so many.
FAULTS = (*[""] * 9, "axis", "negative", *COUNT_FAULTS, *SECTION_FAULTS)


@st.composite
def calls(draw: Draw) -> Call:
    fault = FAULTS[position(draw, len(FAULTS))]
    if fault == "negative":  # always the same call, since each new one would restart Paddle
        return Call({"x": np.ones(2, "float32"), "num_or_sections": -1, "axis": 0})
    sizes = shape(draw, 1, 6, items=60)
    axis = position(draw, len(sizes))
    pieces = draw(st.lists(SIZES, min_size=1, max_size=11))
    if max(sizes) in RUNGS:
        pieces = [sizes[axis], 1]
    elif count := rung(draw, RUNGS[:2]):  # of pieces: the last rung is too slow to build
        sizes, pieces = [1] * len(sizes), [1] * count
    by_count = fault in COUNT_FAULTS or (fault not in SECTION_FAULTS and draw(st.booleans()))
    if by_count:
        pieces = pieces[:1] * len(pieces)
    sizes[axis] = 0 if fault in ("countless", "empty axis") else sum(pieces)
    if not fault and len(sizes) > 1 and draw(st.integers(0, 11)) == 11:
        sizes[axis - 1] = 0
    x = values(draw, sizes, draw(st.sampled_from(MOVED_DTYPES)))

    cut = _count(len(pieces), sizes[axis], fault) if by_count else _sections(draw, pieces, fault)
    if fault == "axis":
        axis = draw(st.sampled_from([len(sizes), len(sizes) + 1, -len(sizes) - 1]))
    return Call(
        {"x": x, "num_or_sections": cut, "axis": from_either_end(draw, axis, [sizes])},
        natural=[x] * len(cut) if fault == "empty axis" else None,
        graph_attrs={} if by_count else {"sections": [-1] * len(cut)},  # not yet known
    )


def _count(count: int, size: int, fault: str) -> Any:
    return {"zero": 0, "remainder": size + 1, "countless": 2**62}.get(fault, count)


def _sections(draw: Draw, pieces: list[int], fault: str) -> Any:
    sections, spot = [*pieces], position(draw, len(pieces))
    if fault == "two rests":
        sections[spot : spot + 1] = -1, -1
    elif fault == "minus two":
        sections[spot : spot + 1] = -2, sections[spot] + 2
    elif fault == "no rest":
        sections.insert(spot, -1)
    elif fault == "sum":
        sections[spot] += draw(st.sampled_from([1, -1]))
    elif not fault and draw(st.booleans()):
        sections[spot] = -1
    if draw(st.integers(0, 3)) == 3:
        sections.insert(position(draw, len(sections) + 1), 0)

    form, dtype = draw(st.integers(0, 5)), draw(st.sampled_from(INDEX_DTYPES))
    if form == 3:
        return np.array(sections, dtype)
    fed = {4: [spot], 5: range(12)}.get(form, ())
    return [np.array([size], dtype) if i in fed else size for i, size in enumerate(sections)]
