"""NumPy's nearest functions to the operators that make, compare, arrange and search."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock_conformance.adapters.sizes import (
    as_ints,
    as_number,
    border_pairs,
)
from oarlock_conformance.worker.wire import dtype_named


def equal(x: Any, y: Any) -> Any:
    return np.asarray(np.equal(x, y))


def not_equal(x: Any, y: Any) -> Any:
    return np.asarray(np.not_equal(x, y))


def less_than(x: Any, y: Any) -> Any:
    return np.asarray(np.less(x, y))


def less_equal(x: Any, y: Any) -> Any:
    return np.asarray(np.less_equal(x, y))


def greater_than(x: Any, y: Any) -> Any:
    return np.asarray(np.greater(x, y))


def greater_equal(x: Any, y: Any) -> Any:
    return np.asarray(np.greater_equal(x, y))


def logical_and(x: Any, y: Any) -> Any:
    return np.asarray(np.logical_and(x, y))


def logical_or(x: Any, y: Any) -> Any:
    return np.asarray(np.logical_or(x, y))


def logical_xor(x: Any, y: Any) -> Any:
    return np.asarray(np.logical_xor(x, y))


def bitwise_and(x: Any, y: Any) -> Any:
    return np.asarray(np.bitwise_and(x, y))


def bitwise_or(x: Any, y: Any) -> Any:
    return np.asarray(np.bitwise_or(x, y))


def bitwise_xor(x: Any, y: Any) -> Any:
    return np.asarray(np.bitwise_xor(x, y))


def logical_not(x: Any) -> Any:
    return np.asarray(np.logical_not(x))


def bitwise_not(x: Any) -> Any:
    return np.asarray(np.bitwise_not(x))


def isnan(x: Any) -> Any:
    return np.asarray(np.isnan(x))


def where(condition: Any, x: Any, y: Any) -> Any:
    return np.where(condition, x, y)


def full(shape: Any, value: Any, dtype: str = "float32") -> Any:
    return np.full(as_ints(shape), as_number(value), dtype_named(dtype))


def full_like(x: Any, value: Any, dtype: Any = None) -> Any:
    return np.full_like(x, as_number(value), dtype and dtype_named(dtype))


def arange(start: Any, end: Any, step: Any, dtype: str = "int64") -> Any:
    return np.arange(as_number(start), as_number(end), as_number(step), dtype=dtype_named(dtype))


def assign(x: Any) -> Any:
    return np.copy(x)


def cast(x: Any, dtype: str) -> Any:
    return x.astype(dtype_named(dtype))


def meshgrid(xs: Any) -> Any:
    return list(np.meshgrid(*xs, indexing="ij"))


def expand_as(x: Any, y: Any) -> Any:
    return np.broadcast_to(x, y.shape)


def flip(x: Any, axis: Any) -> Any:
    return np.asarray(np.flip(x, tuple(as_ints(axis))))


def pad(x: Any, paddings: Any, pad_value: Any = 0.0) -> Any:
    return np.pad(x, border_pairs(paddings), constant_values=as_number(pad_value))


def tril(x: Any, diagonal: int = 0) -> Any:
    return np.tril(x, diagonal)


def triu(x: Any, diagonal: int = 0) -> Any:
    return np.triu(x, diagonal)


def argmax(x: Any, axis: Any = None, keepdim: bool = False) -> Any:
    return np.asarray(np.argmax(x, axis, keepdims=keepdim))


def argmin(x: Any, axis: Any = None, keepdim: bool = False) -> Any:
    return np.asarray(np.argmin(x, axis, keepdims=keepdim))


def max(x: Any, axis: Any = (), keepdim: bool = False) -> Any:
    return np.asarray(np.max(x, tuple(as_ints(axis)) or None, keepdims=keepdim))


def min(x: Any, axis: Any = (), keepdim: bool = False) -> Any:
    return np.asarray(np.min(x, tuple(as_ints(axis)) or None, keepdims=keepdim))


def any(x: Any, axis: Any = (), keepdim: bool = False) -> Any:
    return np.asarray(np.any(x, tuple(as_ints(axis)) or None, keepdims=keepdim))


def all(x: Any, axis: Any = (), keepdim: bool = False) -> Any:
    return np.asarray(np.all(x, tuple(as_ints(axis)) or None, keepdims=keepdim))


def nonzero(x: Any) -> Any:
    return np.argwhere(x)
