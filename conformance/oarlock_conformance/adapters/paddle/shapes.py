"""Paddle's operators that change only the shape, or the order of axes."""

from __future__ import annotations

from typing import Any

from paddle import _C_ops

from oarlock_conformance.adapters.paddle.graph import IS_PADDLE_3
from oarlock_conformance.adapters.paddle.spelling import NO_AXES, spelt


@spelt(
    rules={
        "0D-Tensor": "scalar_axis",
        "stop_axis should be greater": "axes_ordered",
    }
)
def flatten(x: Any, start_axis: int = 0, stop_axis: int = -1) -> Any:
    return _C_ops.flatten(x, start_axis, stop_axis)


@spelt(
    rules={
        "is also -1": "one_inferred",
        "index of 0": "zero_has_axis",
        "not be negative": "only_minus_one",
        "ambiguous|multiply up": "unambiguous",
        "divisible": "count_divides",
        "equal to the capacity": "count_matches",
    },
)
def reshape(x: Any, shape: Any) -> Any:
    return _C_ops.reshape(x, shape)


@spelt()
def shape(x: Any) -> Any:
    return _C_ops.shape64(x) if IS_PADDLE_3 else _C_ops.shape(x)


@spelt(takes_sizes_eagerly=True, rules={"Each axis in": "axis_in_range"})
def squeeze(x: Any, axes: Any = NO_AXES) -> Any:
    return _C_ops.squeeze(x, axes)


@spelt(
    rules={
        "equal to or greater than": "perm_within_rank",
        "should be in the range": "axis_in_range",
        "unique": "axis_once",
    }
)
def transpose(x: Any, perm: Any) -> Any:
    return _C_ops.transpose(x, perm)


@spelt(rules={"insert dimension": "axis_in_range"})
def unsqueeze(x: Any, axes: Any) -> Any:
    return _C_ops.unsqueeze(x, axes)
