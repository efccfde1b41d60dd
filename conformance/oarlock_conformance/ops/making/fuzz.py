"""Valid calls of each member, and calls one step outside a rule."""

import math
from typing import Any

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.numbers import (
    ANY,
    NO_NUMBER,
    USUAL,
    fill_value,
)
from oarlock_conformance.fuzz.parts import (
    MOVED_DTYPES,
    SIZES,
    Call,
    Draw,
    one_fault,
    shape,
    size,
    values,
)
from oarlock_conformance.fuzz.shapes import any_shape, in_any_form
from oarlock_conformance.fuzz.taking import index_into
from oarlock_conformance.worker.wire import dtype_named


@st.composite
def _full(draw: Draw) -> Call:
    fault = one_fault(draw, "size", "dtype", "value")
    sizes, dtype = any_shape(draw), draw(st.sampled_from(USUAL[1:] if fault == "value" else ANY))
    if fault == "dtype":
        natural = np.ones(sizes, dtype_named(NO_NUMBER))
        return Call({"shape": sizes, "value": 1, "dtype": NO_NUMBER}, natural=natural)
    sizes += [-1] * (fault == "size")
    value = fill_value(draw, dtype, fault != "value")
    return Call(
        {"shape": in_any_form(draw, sizes) if sizes else [], "value": value, "dtype": dtype}
    )


@st.composite
def _full_like(draw: Draw) -> Call:
    fault = one_fault(draw, "range", "dtype", "value")
    x = values(
        draw, shape(draw, 0, 6) if fault else any_shape(draw), draw(st.sampled_from(MOVED_DTYPES))
    )
    dtype = draw(st.sampled_from(["uint8", "int32"] if fault else [None, *ANY]))
    value = (
        2.0**33 if fault == "range" else fill_value(draw, dtype or x.dtype.name, fault != "value")
    )
    return Call({"x": x, "value": value, "dtype": NO_NUMBER if fault == "dtype" else dtype})


@st.composite
def _arange(draw: Draw) -> Call:
    """In quarters, which are exact, or in tenths that end halfway between two steps."""
    fault = one_fault(draw, "dtype", "zero", "away", "endless", "fraction")
    dtype = "float32" if fault == "endless" else draw(st.sampled_from([*USUAL, "float64"]))
    unit = draw(st.sampled_from([1, 0.25, 0.1])) if "float" in dtype else 1
    start, step = draw(st.integers(-9, 9)), draw(st.sampled_from([1, 2, 3, 7, -1, -3]))
    end: float = (
        start + step * (size(draw) - 1) + draw(st.integers(0, abs(step))) * step // abs(step)
    )
    if unit == 0.1:
        end = start + step * (draw(SIZES) + 0.5)
    step *= {"zero": 0, "away": -1}.get(fault, 1)
    args: dict[str, Any] = {"start": start * unit, "end": end * unit, "step": step * unit}
    if fault == "endless":
        args["end"] = np.array(math.copysign(math.inf, step), dtype)
    elif fault == "fraction":
        args |= {"start": 0.5, "end": 0, "step": 1}
        return Call(args | {"dtype": "int64"}, natural=np.zeros(0, np.int64))
    elif draw(st.integers(0, 3)) == 3:
        args = {name: np.array([number], dtype) for name, number in args.items()}
    return Call(args | {"dtype": "bool" if fault == "dtype" else dtype})


@st.composite
def _one_hot(draw: Draw) -> Call:
    fault = one_fault(draw, "high", "negative", "dtype", "classes")
    sizes, classes = any_shape(draw, 0, 4), draw(SIZES)
    classes = min(classes, 1 + 3000 // max(math.prod(sizes), 1))
    x = index_into(draw, sizes, classes, fault)
    return Call({"x": x, "num_classes": -2 if fault == "classes" else classes})


@st.composite
def _numel(draw: Draw) -> Call:
    return Call({"x": values(draw, any_shape(draw), draw(st.sampled_from(MOVED_DTYPES)))})


calls = {
    "full": _full,
    "full_like": _full_like,
    "arange": _arange,
    "one_hot": _one_hot,
    "numel": _numel,
}
