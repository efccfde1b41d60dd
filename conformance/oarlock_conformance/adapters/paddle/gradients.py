"""Paddle's gradients. Each function is the forward pass, from which autograd gets the gradient."""

from __future__ import annotations

from typing import Any

from paddle import _C_ops

from oarlock_conformance.adapters.paddle.slices import infer_flags
from oarlock_conformance.adapters.paddle.spelling import NO_AXES, spelt
from oarlock_conformance.adapters.paddle.writes import axis_from_the_left, from_the_left


@spelt()
def embedding_grad(ids: Any, weight: Any, out_grad: Any, padding_idx: int = -1) -> Any:
    return _C_ops.embedding(ids, weight, padding_idx, False)


@spelt()
def gather_grad(x: Any, index: Any, out_grad: Any, axis: int = 0) -> Any:
    return _C_ops.gather(x, index, axis)


@spelt()
def gather_nd_grad(x: Any, index: Any, out_grad: Any) -> Any:
    return _C_ops.gather_nd(x, index)


@spelt()
def index_select_grad(x: Any, index: Any, out_grad: Any, axis: int = 0) -> Any:
    return _C_ops.index_select(x, index, axis)


@spelt(attributes=axis_from_the_left)
def take_along_axis_grad(x: Any, index: Any, out_grad: Any, axis: int) -> Any:
    return _C_ops.take_along_axis(x, index, from_the_left(axis, x))


@spelt(attributes=infer_flags)
def slice_grad(
    x: Any, out_grad: Any, axes: Any, starts: Any, ends: Any, decrease_axis: Any = NO_AXES
) -> Any:
    return _C_ops.slice(x, axes, starts, ends, [1] * len(axes), decrease_axis)


@spelt(attributes=infer_flags)
def strided_slice_grad(
    x: Any, out_grad: Any, axes: Any, starts: Any, ends: Any, strides: Any
) -> Any:
    return _C_ops.strided_slice(x, axes, starts, ends, strides)


@spelt()
def set_value_grad(
    x: Any,
    value: Any,
    out_grad: Any,
    axes: Any,
    starts: Any,
    ends: Any,
    steps: Any,
    decrease_axes: Any = NO_AXES,
    none_axes: Any = NO_AXES,
) -> Any:
    return _C_ops.set_value_with_tensor(
        x, value, starts, ends, steps, axes, decrease_axes, none_axes
    )


@spelt()
def where_grad(condition: Any, x: Any, y: Any, out_grad: Any) -> Any:
    return _C_ops.where(condition, x, y)


@spelt()
def transpose_grad(x: Any, out_grad: Any, perm: Any) -> Any:
    return _C_ops.transpose(x, perm)


@spelt()
def tile_grad(x: Any, out_grad: Any, repeat_times: Any) -> Any:
    return _C_ops.tile(x, repeat_times)


@spelt()
def roll_grad(x: Any, out_grad: Any, shifts: Any, axis: Any = NO_AXES) -> Any:
    return _C_ops.roll(x, shifts, axis)


@spelt(list_length=lambda inputs, attrs: len(inputs["X"]))
def stack_grad(xs: Any, out_grad: Any, axis: int = 0) -> Any:
    return _C_ops.stack(xs, axis)


@spelt()
def reshape_grad(x: Any, out_grad: Any, shape: Any) -> Any:
    return _C_ops.reshape(x, shape)


@spelt()
def flatten_grad(x: Any, out_grad: Any, start_axis: int = 0, stop_axis: int = -1) -> Any:
    return _C_ops.flatten(x, start_axis, stop_axis)


@spelt(takes_sizes_eagerly=True)
def squeeze_grad(x: Any, out_grad: Any, axes: Any = NO_AXES) -> Any:
    return _C_ops.squeeze(x, axes)


@spelt()
def unsqueeze_grad(x: Any, out_grad: Any, axes: Any) -> Any:
    return _C_ops.unsqueeze(x, axes)
