"""Paddle's operators that repeat, reverse, pad and resize."""

from __future__ import annotations

from typing import Any

import numpy as np
from paddle import _C_ops

from oarlock_conformance.adapters.paddle.spelling import spelt
from oarlock_conformance.adapters.sizes import MAX_OUTPUTS
from oarlock_conformance.worker.wire import arrays_in


@spelt(
    list_length=lambda inputs, attrs: len(inputs.get("X", [None])),
    rules={
        "empty list": "inputs_given",
        "data_type|trying to retrieve": "same_dtype",
        "at least 2": "two_inputs",
        "scalar or 1D": "rank_at_most_one",
    },
)
def meshgrid(xs: Any) -> Any:
    return _C_ops.meshgrid(xs)


@spelt(
    attributes=lambda arguments: {"target_shape": list(arguments["y"].shape)},
    rules={
        "rank of target_shape": "rank_covered",
        "cannot be zero": "size_not_zero",
        "non-singleton": "size_matches",
    },
)
def expand_as(x: Any, y: Any) -> Any:
    return _C_ops.expand_as(x, y, y.shape)


@spelt(
    takes_sizes_eagerly=True,
    rules={"duplicates": "axis_once", r"m(in|ax)\(axes\)": "axis_in_range"},
)
def flip(x: Any, axis: Any) -> Any:
    return _C_ops.flip(x, axis)


def piece_count(shape: Any, axis: int) -> int:
    """Paddle's Python function tells the operator. An axis that is none has 1."""
    count = int(shape[axis]) if -len(shape) <= axis < len(shape) else 1
    if count > MAX_OUTPUTS:
        raise NotImplementedError(f"a node with {count} outputs cannot be built")
    return count


@spelt(
    attributes=lambda arguments: {"num": piece_count(arguments["x"].shape, arguments["axis"])},
    list_length=lambda inputs, attrs: piece_count(arrays_in(inputs)[0].shape, attrs.get("axis", 0)),
    rules={"out of range": "axis_in_range"},
)
def unstack(x: Any, axis: int = 0) -> Any:
    return _C_ops.unstack(x, axis, piece_count(x.shape, axis))


@spelt(
    takes_sizes_eagerly=True,
    rules={"Size of 'paddings'": "padding_count", "should >= 0": "padding_not_negative"},
)
def pad(x: Any, paddings: Any, pad_value: Any = 0.0) -> Any:
    return _C_ops.pad(x, paddings, pad_value)


@spelt(
    takes_sizes_eagerly=True,
    rules={
        "equal to 5": "rank_five",
        "equal to 6": "padding_count",
        "can not be 0": "has_edges",
        "reflect mode": "reflects_once",
    },
)
def pad3d(
    x: Any, paddings: Any, mode: str = "constant", pad_value: Any = 0.0, data_format: str = "NCDHW"
) -> Any:
    value = np.asarray(pad_value, float).item()
    return _C_ops.pad3d(x, paddings, mode, value, data_format)


@spelt(rules={"at least 2": "has_matrices"})
def tril(x: Any, diagonal: int = 0) -> Any:
    return _C_ops.tril(x, diagonal)


@spelt(rules={"at least 2": "has_matrices"})
def triu(x: Any, diagonal: int = 0) -> Any:
    return _C_ops.triu(x, diagonal)


def layout_of(x: Any, data_format: str) -> str:
    """As Paddle's Python function writes it: the operator has the names of images for volumes."""
    return data_format.replace("D", "") if x.ndim == 5 else data_format


@spelt(
    attributes=lambda arguments: {
        "data_layout": layout_of(arguments["x"], arguments["data_format"])
    },
    rules={
        "must be 3, 4 or 5": "rank_known",
        "dimension is 3": "rank_not_three",
        "shape of input": "not_empty",
        "The scale_": "scale_positive",
        "out_shape": "size_positive",
    },
)
def nearest_interp(
    x: Any,
    size: Any = None,
    scale: Any = None,
    align_corners: bool = False,
    data_format: str = "NCHW",
) -> Any:
    if len(size or []) > 3:
        raise NotImplementedError("the operator has three sizes at most")
    sizes, scales = [-1, -1, -1, *(size or [])][-3:], [float(each) for each in scale or []]
    layout = layout_of(x, data_format)
    return _C_ops.nearest_interp(
        x, None, None, None, layout, *sizes, scales, "nearest", align_corners, 0
    )
