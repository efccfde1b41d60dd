"""Valid calls of as_strided and strided_copy, and calls one step outside a rule."""

from typing import Any

from hypothesis import strategies as st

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
from oarlock_conformance.fuzz.writing import target_and_source

FAULTS = ("length", "size", "offset", "before", "after")


def _view(draw: Draw, fault: str) -> tuple[int, dict[str, Any]]:
    """How many items x has, and a view of them."""
    sizes = shape(draw, int(fault in ("size", "before", "value")), 6, items=300)
    strides, step = [0] * len(sizes), 1
    for axis in draw(st.permutations(range(len(sizes)))):
        strides[axis] = step * draw(st.sampled_from([1, 1, 1, 2, -1, 0]))
        step = draw(st.sampled_from([abs(strides[axis]) * sizes[axis] or step] * 3 + [step]))
    if fault == "before":
        sizes[0], strides[0] = max(sizes[0], 2), -1
    spans = [(size - 1) * stride for size, stride in zip(sizes, strides)]
    offset = -sum(span for span in spans if span < 0)
    offset += -1 if fault == "before" else draw(st.integers(0, 2))
    items = offset + sum(span for span in spans if span > 0) + 1
    items += -1 if fault == "after" else draw(st.integers(0, 2))
    if fault == "size":
        sizes[position(draw, len(sizes))] = -1
    elif sizes and not fault and draw(st.integers(0, 11)) == 11:
        sizes[position(draw, len(sizes))] = 0
    view: dict[str, Any] = {"shape": sizes, "strides": strides + [1] * (fault == "length")}
    return items, view | (
        {"offset": -1 if fault == "offset" else offset} if offset or fault else {}
    )


@st.composite
def _read(draw: Draw) -> Call:
    items, view = _view(draw, one_fault(draw, *FAULTS))
    return Call({"x": values(draw, [items], draw(st.sampled_from(MOVED_DTYPES)))} | view)


@st.composite
def _write(draw: Draw) -> Call:
    fault = one_fault(draw, *FAULTS, "mixed", "value")
    items, view = _view(draw, fault)
    own = resized(draw, view["shape"]) if fault == "value" else [*map(abs, view["shape"])]
    x, value = target_and_source(draw, fault, False, [items], own)
    return Call({"x": x, "value": value} | view)


calls = {"as_strided": _read, "strided_copy": _write}
