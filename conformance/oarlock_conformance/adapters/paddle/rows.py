"""Paddle's operators that join, split and take rows."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import _C_ops

from oarlock_conformance.adapters.paddle.spelling import Named, spelt
from oarlock_conformance.adapters.sizes import MAX_OUTPUTS
from oarlock_conformance.worker.wire import arrays_in


@spelt(
    rules={
        "data_type": "same_dtype",
        "axis is expected": "axis_in_range",
        r"shape of input\[": "same_rank",
        r"dimension of input\[": "same_dims",
        "lod level of all": "levels_match",
    }
)
def concat(xs: Any, axis: int = 0) -> Any:
    return _C_ops.concat(xs, axis)


@spelt(list_length=lambda inputs, attrs: len(inputs["X"]))
def concat_grad(xs: Any, out_grad: Any, axis: int = 0, no_grad: Any = ()) -> Any:
    return _C_ops.concat(xs, axis)


@spelt(
    rules={
        "got empty list|Number of Inputs": "inputs_given",
        r"(shape|dimension) of input\[": "same_shape",
        "must be inside": "axis_in_range",
        "trying to retrieve|DataType of stack": "same_dtype",
        r"dims of Input\(X\)": "not_empty",
    }
)
def stack(xs: Any, axis: int = 0) -> Any:
    return _C_ops.stack(xs, axis)


def _split_attributes(arguments: Named) -> Named:
    """As Paddle's Python function writes them: a count in `num`, and an axis from the left."""
    count, axis = arguments["num_or_sections"], arguments["axis"]
    rank = arrays_in(arguments["x"])[0].ndim
    attrs: Named = {"num": count, "sections": []} if isinstance(count, int) else {}
    if isinstance(axis, int) and -rank <= axis < 0:
        attrs["axis"] = axis + rank
    return attrs


def _pieces(inputs: Named, attrs: Named) -> int:
    """One at least, since the node needs an output if the count is to be looked at."""
    if attrs.get("num", 0) > MAX_OUTPUTS:
        raise NotImplementedError(f"a node with {attrs['num']} outputs cannot be built")
    return len(attrs.get("sections", [])) or max(attrs.get("num", 0), 1)


@spelt(
    attributes=_split_attributes,
    list_length=_pieces,
    rules={
        "axis is expected": "axis_in_range",
        "should not be 0": "count_not_zero",
        "evenly divisible": "count_divides",
        "can be -1": "one_unknown",
        "other than unknown": "rest_positive",
        "must be equal to the input": "sum_matches",
    },
)
def split(x: Any, num_or_sections: Any, axis: int = 0) -> Any:
    # It is the Python function that counts an axis from the end: no kernel is meant to see one.
    if -x.ndim <= axis < 0:
        return paddle.split(x, num_or_sections, axis)
    operator = _C_ops.split_with_num if isinstance(num_or_sections, int) else _C_ops.split
    return operator(x, num_or_sections, axis)


@spelt(
    rules={
        "last dim of index|index should be 0D": "index_shape",
        r"Attr\(axis\) is out": "axis_in_range",
        "must be int32": "index_dtype",
        "element of Index": "index_in_range",
    },
)
def gather(x: Any, index: Any, axis: int = 0) -> Any:
    return _C_ops.gather(x, index, axis)


@spelt(
    rules={
        r"rank of Input\(Index\)": "index_rank",
        "no greater than": "depth_within_rank",
        "wrong type": "index_dtype",
        "wrong value|no less than": "index_in_range",
    },
)
def gather_nd(x: Any, index: Any) -> Any:
    return _C_ops.gather_nd(x, index)


@spelt(
    rules={
        r"Attr\(dim\) is out": "axis_in_range",
        "must be 1-D": "index_shape",
        "can't be 0": "index_not_empty",
        "wrong type": "index_dtype",
        "Variable value": "index_in_range",
    },
)
def index_select(x: Any, index: Any, axis: int = 0) -> Any:
    return _C_ops.index_select(x, index, axis)


@spelt(
    rules={
        "'lookup table' must be 2": "weight_rank_two",
        "only support int32": "ids_dtype",
        "Variable value": "id_in_range",
    },
)
def embedding(ids: Any, weight: Any, padding_idx: int = -1) -> Any:
    return _C_ops.embedding(ids, weight, padding_idx, False)  # False: a dense gradient
