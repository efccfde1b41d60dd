"""Paddle's operators that write by index, that go along an axis, and that go through a view."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import _C_ops

from oarlock_conformance.adapters.paddle.graph import IS_PADDLE_3
from oarlock_conformance.adapters.paddle.spelling import Named, spelt
from oarlock_conformance.worker.wire import arrays_in

INDEX_RULES = {
    "wrong type": "index_dtype",
    "out of bounds": "index_in_range",
    "trying to retrieve": "same_dtype",
}


@spelt(
    rules={
        "last dim of the index|0D or 1D": "index_shape",
        "shape size|number of dimensions": "updates_rank",
        "batch-size|first dimension size": "updates_count",
        "should match": "row_shape",
        **INDEX_RULES,
    }
)
def scatter(x: Any, index: Any, updates: Any, overwrite: bool = True) -> Any:
    return _C_ops.scatter(x, index, updates, overwrite)


@spelt(
    rules={
        r"rank of Input\(Index\) should": "index_rank",
        "no greater than": "depth_within_rank",
        "0d tensor|Updates has wrong shape": "updates_shape",
        **INDEX_RULES,
    }
)
def scatter_nd_add(x: Any, index: Any, updates: Any) -> Any:
    return _C_ops.scatter_nd_add(x, index, updates)


@spelt(
    rules={
        "empty list": "indices_given",
        "less than 7": "rank_at_most_six",
        "data type of tensor value": "same_dtype",
        "trying to retrieve": "index_dtype",
        "BroadCastTensorsDims": "indices_broadcast",
        "expand": "value_broadcasts",
    }
)
def index_put(x: Any, indices: Any, value: Any, accumulate: bool = False) -> Any:
    return _C_ops.index_put(x, indices, value, accumulate)


def axis_from_the_left(arguments: Named) -> Named:
    """As Paddle's Python function writes it: no kernel is meant to see a negative one."""
    axis, rank = arguments["axis"], arrays_in(arguments["x"])[0].ndim
    return {"Axis": axis + rank} if isinstance(axis, int) and -rank <= axis < 0 else {}


def from_the_left(axis: int, x: Any) -> int:
    return int(axis + x.ndim) if -x.ndim <= axis < 0 else axis


@spelt(
    attributes=axis_from_the_left,
    rules={"greater than 0": "has_axes", "Variable value": "index_in_range"},
)
def take_along_axis(x: Any, index: Any, axis: int) -> Any:
    return _C_ops.take_along_axis(x, index, from_the_left(axis, x))


@spelt(
    attributes=axis_from_the_left,
    rules={
        "support reduce": "reduce_known",
        "trying to retrieve": "same_dtype",
        "Variable value": "index_in_range",
    },
)
def put_along_axis(x: Any, index: Any, value: Any, axis: int, reduce: str = "assign") -> Any:
    return _C_ops.put_along_axis(x, index, value, from_the_left(axis, x), reduce, True)


@spelt(
    rules={
        "should be 2-D": "rank_two",
        "must same with": "same_rows",
        "wrong type": "index_dtype",
        "Variable value": "index_in_range",
    }
)
def index_sample(x: Any, index: Any) -> Any:
    return _C_ops.index_sample(x, index)


def view_of(x: Any, shape: Any, strides: Any, offset: int) -> Any:
    paddle.set_flags({"FLAGS_use_stride_kernel": True})
    return _C_ops.as_strided(x, shape, strides, offset * x.element_size())


@spelt(only="eagerly", views_x=True, rules={"non-negative": "offset_not_negative"})
def as_strided(x: Any, shape: Any, strides: Any, offset: int = 0) -> Any:
    return view_of(x, shape, strides, offset).contiguous()


@spelt(
    only="eagerly",
    views_x=True,
    rules={"non-negative": "offset_not_negative", "must be equal with out": "value_shape"},
)
def strided_copy(x: Any, value: Any, shape: Any, strides: Any, offset: int = 0) -> Any:
    result = paddle.to_tensor(x)  # a copy that takes no kernel
    view = view_of(result, shape, strides, offset)
    if not IS_PADDLE_3:  # where `copy_` ignores strides
        paddle.assign(value, view)
    else:
        view.copy_(value, True)
    return result
