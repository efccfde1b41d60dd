"""Paddle's operators that sort, search and select."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import _C_ops

from oarlock_conformance.adapters.paddle.graph import IS_PADDLE_3
from oarlock_conformance.adapters.paddle.spelling import NO_AXES, spelt

REDUCING_RULES = {
    "should be in the range|axis can only|'axis'": "axis_in_range",
    "duplicate": "axis_once",
    "must not empty|Zero-size|greater than 0|must > 0": "not_empty",
    "size of 0": "lines_not_empty",
}


@spelt(
    rules={
        "axis of topk": "axis_in_range",
        "must >= 1": "k_positive",
        "only 0 element": "not_empty",
        "can not find|less than or equal": "k_within_axis",
    }
)
def topk(x: Any, k: Any, axis: int = -1, largest: bool = True, sorted: bool = True) -> Any:
    return tuple(_C_ops.topk(x, k, axis, largest, sorted))


def stability(stable: bool) -> list[bool]:
    if stable and not IS_PADDLE_3:
        raise NotImplementedError("Paddle 2 has no stable sort")
    return [stable] * IS_PADDLE_3


@spelt(
    attributes=lambda arguments: dict(zip(["stable"], stability(arguments["stable"]))),
    check_node=lambda attrs: stability(bool(attrs.get("stable"))),
    rules={"'axis'": "axis_in_range"},
)
def argsort(x: Any, axis: int = -1, descending: bool = False, stable: bool = False) -> Any:
    return tuple(_C_ops.argsort(x, axis, descending, *stability(stable)))


@spelt(rules=REDUCING_RULES)
def argmax(x: Any, axis: int | None = None, keepdim: bool = False) -> Any:
    if IS_PADDLE_3:  # where the binding of 3.3 takes the Python function's arguments
        return paddle.argmax(x, axis, keepdim)
    return _C_ops.argmax(x, axis or 0, keepdim, axis is None, paddle.int64)


@spelt(rules=REDUCING_RULES)
def argmin(x: Any, axis: int | None = None, keepdim: bool = False) -> Any:
    if IS_PADDLE_3:  # where the binding of 3.3 takes the Python function's arguments
        return paddle.argmin(x, axis, keepdim)
    return _C_ops.argmin(x, axis or 0, keepdim, axis is None, paddle.int64)


@spelt(takes_sizes_eagerly=True, rules=REDUCING_RULES)
def max(x: Any, axis: Any = NO_AXES, keepdim: bool = False) -> Any:
    return _C_ops.max(x, axis, keepdim)


@spelt(takes_sizes_eagerly=True, rules=REDUCING_RULES)
def min(x: Any, axis: Any = NO_AXES, keepdim: bool = False) -> Any:
    return _C_ops.min(x, axis, keepdim)


@spelt(takes_sizes_eagerly=True, rules=REDUCING_RULES)
def any(x: Any, axis: Any = NO_AXES, keepdim: bool = False) -> Any:
    return _C_ops.any(x, axis, keepdim)


@spelt(takes_sizes_eagerly=True, rules=REDUCING_RULES)
def all(x: Any, axis: Any = NO_AXES, keepdim: bool = False) -> Any:
    return _C_ops.all(x, axis, keepdim)


@spelt(rules={"at least 1": "has_axes"})
def nonzero(x: Any) -> Any:
    return _C_ops.nonzero(x)


@spelt(rules={"must match": "shapes_broadcast", "trying to retrieve": "mask_dtype"})
def masked_select(x: Any, mask: Any) -> Any:
    return _C_ops.masked_select(x, mask)
