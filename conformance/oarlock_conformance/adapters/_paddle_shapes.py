"""Paddle's operators that change only the shape, or the order of axes."""

from __future__ import annotations

from typing import Any

from paddle import _C_ops

from oarlock_conformance.adapters._paddle_errors import RULES
from oarlock_conformance.adapters._paddle_graph import IS_PADDLE_3
from oarlock_conformance.adapters._paddle_routes import eager

__all__ = ["flatten", "reshape", "shape", "squeeze", "transpose", "unsqueeze"]

SHAPE_KERNEL = "shape64" if IS_PADDLE_3 else "shape"
RULES["squeeze"] = {"Each axis in": "axis_in_range"}


@eager(
    rules={
        "0D-Tensor": "scalar_axis",
        "stop_axis should be greater": "axes_ordered",
    }
)
def flatten(x: Any, start_axis: int = 0, stop_axis: int = -1) -> Any:
    return _C_ops.flatten(x, start_axis, stop_axis)


@eager(
    kernel="reshape",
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


@eager(kernel=SHAPE_KERNEL)
def shape(x: Any) -> Any:
    return getattr(_C_ops, SHAPE_KERNEL)(x)


def squeeze(x: Any, axes: Any = None) -> Any:
    # Under their own name, tensors would be sent to a graph, which has no slot for them.
    @eager(rules=RULES["squeeze"])
    def squeeze(x: Any, eager_axes: Any) -> Any:
        return _C_ops.squeeze(x, eager_axes)

    return squeeze(x=x, eager_axes=[] if axes is None else axes)


@eager(
    rules={
        "equal to or greater than": "perm_within_rank",
        "should be in the range": "axis_in_range",
        "unique": "axis_once",
    }
)
def transpose(x: Any, perm: Any) -> Any:
    return _C_ops.transpose(x, perm)


@eager(rules={"insert dimension": "axis_in_range"})
def unsqueeze(x: Any, axes: Any) -> Any:
    return _C_ops.unsqueeze(x, axes)
