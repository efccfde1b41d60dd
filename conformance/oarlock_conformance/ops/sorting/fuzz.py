"""Valid calls of each member, and calls one step outside a rule."""

from typing import Any

from hypothesis import strategies as st

from oarlock_conformance.fuzz.numbers import (
    REAL,
    numbers,
)
from oarlock_conformance.fuzz.parts import (
    Call,
    Draw,
    one_fault,
    position,
)
from oarlock_conformance.fuzz.shapes import any_shape, axis_outside, axis_within


def _line_call(draw: Draw, fault: str) -> tuple[dict[str, Any], int]:
    """With the size of the axis."""
    sizes, dtype = any_shape(draw), "complex64" if fault == "dtype" else draw(st.sampled_from(REAL))
    axis = axis_within(draw, max(len(sizes), 1))
    x = numbers(draw, sizes, dtype, draw(st.sampled_from([3, 99])))
    args = {"x": x, "axis": axis_outside(draw, max(len(sizes), 1)) if fault == "axis" else axis}
    return args, (sizes or [1])[axis]


@st.composite
def _topk(draw: Draw) -> Call:
    fault = one_fault(draw, "dtype", "axis", "zero", "past")
    args, size = _line_call(draw, fault)
    k = {"zero": 0, "past": size + 1}.get(
        fault, draw(st.sampled_from([1, size, 1 + position(draw, size or 1)]))
    )
    flags = {"largest": draw(st.booleans()), "sorted": draw(st.integers(0, 3)) < 3}
    return Call(args | {"k": k} | flags)


@st.composite
def _argsort(draw: Draw) -> Call:
    args, _ = _line_call(draw, one_fault(draw, "dtype", "axis"))
    stable = {"stable": True} if draw(st.integers(0, 2)) == 2 else {}
    return Call(args | {"descending": draw(st.booleans())} | stable)


calls = {"topk": _topk, "argsort": _argsort}
