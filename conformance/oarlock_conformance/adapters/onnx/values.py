"""ONNX's nearest nodes to the operators that make, compare, arrange and search."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock_conformance.adapters.onnx.models import run_node, type_of
from oarlock_conformance.adapters.sizes import (
    as_ints,
    as_number,
    as_scalars,
    border_pairs,
    require_default,
)
from oarlock_conformance.worker.wire import dtype_named


def equal(x: Any, y: Any) -> Any:
    return run_node("Equal", x, y)[0]


def less_than(x: Any, y: Any) -> Any:
    return run_node("Less", x, y)[0]


def less_equal(x: Any, y: Any) -> Any:
    return run_node("LessOrEqual", x, y)[0]


def greater_than(x: Any, y: Any) -> Any:
    return run_node("Greater", x, y)[0]


def greater_equal(x: Any, y: Any) -> Any:
    return run_node("GreaterOrEqual", x, y)[0]


def logical_and(x: Any, y: Any) -> Any:
    return run_node("And", x, y)[0]


def logical_or(x: Any, y: Any) -> Any:
    return run_node("Or", x, y)[0]


def logical_xor(x: Any, y: Any) -> Any:
    return run_node("Xor", x, y)[0]


def logical_not(x: Any) -> Any:
    return run_node("Not", x)[0]


def isnan(x: Any) -> Any:
    return run_node("IsNaN", x)[0]


def where(condition: Any, x: Any, y: Any) -> Any:
    return run_node("Where", condition, x, y)[0]


def assign(x: Any) -> Any:
    return run_node("Identity", x)[0]


def numel(x: Any) -> Any:
    return run_node("Size", x)[0]


def cast(x: Any, dtype: str) -> Any:
    return run_node("Cast", x, to=type_of(np.empty(0, dtype_named(dtype))))[0]


def arange(start: Any, end: Any, step: Any, dtype: str = "int64") -> Any:
    return run_node("Range", *as_scalars([start, end, step], dtype))[0]


def pad(x: Any, paddings: Any, pad_value: Any = 0.0) -> Any:
    pairs = border_pairs(paddings)
    return run_node(
        "Pad",
        x,
        [pair[side] for side in (0, 1) for pair in pairs],
        *as_scalars([pad_value], x.dtype.name),
    )[0]


def topk(x: Any, k: Any, axis: int = -1, largest: bool = True, sorted: bool = True) -> Any:
    return run_node("TopK", x, [as_number(k)], outputs=2, axis=axis, largest=largest, sorted=sorted)


def argmax(x: Any, axis: Any = None, keepdim: bool = False) -> Any:
    require_default(flat_form=axis is None)
    return run_node("ArgMax", x, axis=axis, keepdims=keepdim)[0]


def argmin(x: Any, axis: Any = None, keepdim: bool = False) -> Any:
    require_default(flat_form=axis is None)
    return run_node("ArgMin", x, axis=axis, keepdims=keepdim)[0]


def max(x: Any, axis: Any = (), keepdim: bool = False) -> Any:
    return run_node("ReduceMax", x, axes=as_ints(axis) or None, keepdims=keepdim)[0]


def min(x: Any, axis: Any = (), keepdim: bool = False) -> Any:
    return run_node("ReduceMin", x, axes=as_ints(axis) or None, keepdims=keepdim)[0]
