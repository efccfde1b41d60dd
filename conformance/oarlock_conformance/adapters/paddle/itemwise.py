"""Paddle's operators that work item by item. A reproducer copies each function by its name."""

from __future__ import annotations

from typing import Any

from paddle import _C_ops

from oarlock_conformance.adapters.paddle.spelling import spelt

PAIR_RULES = {"trying to retrieve": "same_dtype", "Broadcast dimension": "shapes_broadcast"}


@spelt(rules=PAIR_RULES)
def equal(x: Any, y: Any) -> Any:
    return _C_ops.equal(x, y)


@spelt(rules=PAIR_RULES)
def not_equal(x: Any, y: Any) -> Any:
    return _C_ops.not_equal(x, y)


@spelt(rules=PAIR_RULES)
def less_than(x: Any, y: Any) -> Any:
    return _C_ops.less_than(x, y)


@spelt(rules=PAIR_RULES)
def less_equal(x: Any, y: Any) -> Any:
    return _C_ops.less_equal(x, y)


@spelt(rules=PAIR_RULES)
def greater_than(x: Any, y: Any) -> Any:
    return _C_ops.greater_than(x, y)


@spelt(rules=PAIR_RULES)
def greater_equal(x: Any, y: Any) -> Any:
    return _C_ops.greater_equal(x, y)


@spelt(rules=PAIR_RULES)
def logical_and(x: Any, y: Any) -> Any:
    return _C_ops.logical_and(x, y)


@spelt(rules=PAIR_RULES)
def logical_or(x: Any, y: Any) -> Any:
    return _C_ops.logical_or(x, y)


@spelt(rules=PAIR_RULES)
def logical_xor(x: Any, y: Any) -> Any:
    return _C_ops.logical_xor(x, y)


@spelt(rules=PAIR_RULES)
def bitwise_and(x: Any, y: Any) -> Any:
    return _C_ops.bitwise_and(x, y)


@spelt(rules=PAIR_RULES)
def bitwise_or(x: Any, y: Any) -> Any:
    return _C_ops.bitwise_or(x, y)


@spelt(rules=PAIR_RULES)
def bitwise_xor(x: Any, y: Any) -> Any:
    return _C_ops.bitwise_xor(x, y)


@spelt()
def logical_not(x: Any) -> Any:
    return _C_ops.logical_not(x)


@spelt()
def bitwise_not(x: Any) -> Any:
    return _C_ops.bitwise_not(x)


@spelt()
def isnan(x: Any) -> Any:
    return _C_ops.isnan(x)


@spelt(
    rules={
        "should be same": "same_shape",
        r"retrieve \(bool": "condition_dtype",
        "trying to retrieve": "same_dtype",
    }
)
def where(condition: Any, x: Any, y: Any) -> Any:
    return _C_ops.where(condition, x, y)
