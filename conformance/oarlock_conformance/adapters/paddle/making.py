"""Paddle's operators that make a tensor, copy it, or convert it."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle
from paddle import _C_ops

from oarlock_conformance.adapters.paddle.device import place
from oarlock_conformance.adapters.paddle.spelling import Named, spelt
from oarlock_conformance.adapters.paddle.tensors import paddle_dtype
from oarlock_conformance.worker.attributes import DTYPE_NUMBERS
from oarlock_conformance.worker.wire import arrays_in


@spelt(rules={"no less than 0": "size_not_negative"})
def full(shape: Any, value: Any, dtype: str = "float32") -> Any:
    return _C_ops.full(shape, value, paddle_dtype(dtype), place())


@spelt(takes_sizes_eagerly=True, rules={"out of range": "value_in_range"})
def full_like(x: Any, value: Any, dtype: str | None = None) -> Any:
    return _C_ops.full_like(x, value, paddle_dtype(dtype) if dtype else x.dtype, place())


@spelt(
    rules={
        "should not be 0": "step_not_zero",
        "while start": "step_towards_end",
        "finite": "bounds_finite",
    }
)
def arange(start: Any, end: Any, step: Any, dtype: str = "int64") -> Any:
    """The operator takes three tensors. Paddle converts them to the dtype."""
    tensors = [
        each if paddle.is_tensor(each) else paddle.to_tensor(np.array([each]))
        for each in (start, end, step)
    ]
    return _C_ops.arange(*tensors, paddle_dtype(dtype), place())


@spelt(rules={"Illegal index": "index_in_range"})
def one_hot(x: Any, num_classes: Any) -> Any:
    return _C_ops.one_hot(x, num_classes)


@spelt()
def numel(x: Any) -> Any:
    return _C_ops.numel(x)


@spelt()
def assign(x: Any) -> Any:
    return _C_ops.assign(x)


def _source_dtype(arguments: Named) -> Named:
    return {"in_dtype": DTYPE_NUMBERS.get(arrays_in(arguments["x"])[0].dtype.name, -1)}


@spelt(attributes=_source_dtype)
def cast(x: Any, dtype: str) -> Any:
    return _C_ops.cast(x, paddle_dtype(dtype))
