"""One-node models of OpenVINO's own operators, which never claimed Paddle's rules."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock_conformance.adapters.openvino import models, values
from oarlock_conformance.adapters.openvino.models import FedModel, ops
from oarlock_conformance.adapters.openvino.nodes import MODELS as MODELS
from oarlock_conformance.adapters.openvino.nodes import model_of_node, runs
from oarlock_conformance.adapters.sizes import (
    as_ints,
    is_count,
    require_default,
)
from oarlock_conformance.worker.load import RECORDS

__version__ = models.VERSION
REFUSALS = models.REFUSALS
TAKES_LOD = False


@runs
def expand_v2(x: Any, shape: Any) -> FedModel:
    return model_of_node(ops.broadcast, x, shape)


@runs
def concat(xs: Any, axis: int = 0) -> FedModel:
    return model_of_node(lambda *inputs: ops.concat([*inputs], axis), *xs)


@runs
def gather_tree(ids: Any, parents: Any) -> FedModel:
    """GatherTree is Paddle's operator when every length is full and the end token never occurs."""
    steps, batches = (*ids.shape, 1, 1)[:2]
    taken = set(np.unique(ids).tolist())
    end_token = next(token for token in range(100, len(taken) + 101) if token not in taken)
    lengths = models.constant(np.full(batches, steps).astype(ids.dtype))
    end = models.constant(np.array(end_token).astype(ids.dtype))
    return model_of_node(lambda *inputs: ops.gather_tree(*inputs, lengths, end), ids, parents)


@runs
def gather_tree_with_end(ids: Any, parents: Any, lengths: Any, end_token: int) -> FedModel:
    end = np.array(end_token).astype(ids.dtype)
    if end.item() != end_token:
        raise NotImplementedError("the end token is a tensor of the ids' dtype, and does not fit")
    return model_of_node(ops.gather_tree, ids, parents, lengths, end)


@runs
def reshape(x: Any, shape: Any) -> FedModel:
    return model_of_node(lambda *inputs: ops.reshape(*inputs, special_zero=True), x, shape)


@runs
def squeeze(x: Any, axes: Any = ()) -> FedModel:
    return model_of_node(ops.squeeze, x, [] if isinstance(axes, tuple) and not axes else axes)


@runs
def unsqueeze(x: Any, axes: Any) -> FedModel:
    return model_of_node(ops.unsqueeze, x, axes)


@runs
def transpose(x: Any, perm: Any) -> FedModel:
    return model_of_node(ops.transpose, x, perm)


@runs
def slice(x: Any, axes: Any, starts: Any, ends: Any, decrease_axis: Any = ()) -> FedModel:
    require_default(decrease_axis=len(decrease_axis) > 0)
    return model_of_node(ops.slice, x, starts, ends, [1] * len(axes), axes)


@runs
def strided_slice(x: Any, axes: Any, starts: Any, ends: Any, strides: Any) -> FedModel:
    return model_of_node(ops.slice, x, starts, ends, strides, axes)


def split(x: Any, num_or_sections: Any, axis: int = 0) -> Any:
    if not is_count(num_or_sections):
        return models.run(*model_of_node(ops.variadic_split, x, axis, num_or_sections))
    (count,) = as_ints([num_or_sections])
    return models.run(*model_of_node(lambda *inputs: ops.split(*inputs, count), x, axis))


@runs
def tile(x: Any, repeat_times: Any) -> FedModel:
    return model_of_node(ops.tile, x, repeat_times)


@runs
def roll(x: Any, shifts: Any, axis: Any = ()) -> FedModel:
    require_default(flat_form=len(axis) == 0)
    return model_of_node(ops.roll, x, shifts, axis)


@runs
def gather(x: Any, index: Any, axis: int = 0) -> FedModel:
    return model_of_node(ops.gather, x, index, axis)


@runs
def index_select(x: Any, index: Any, axis: int = 0) -> FedModel:
    return model_of_node(ops.gather, x, index, axis)


@runs
def gather_nd(x: Any, index: Any) -> FedModel:
    return model_of_node(ops.gather_nd, x, index)


@runs
def embedding(ids: Any, weight: Any, padding_idx: int = -1) -> FedModel:
    require_default(padding_idx=padding_idx != -1)
    return model_of_node(ops.gather, weight, ids, 0)


@runs
def take_along_axis(x: Any, index: Any, axis: int) -> FedModel:
    return model_of_node(lambda *inputs: ops.gather_elements(*inputs, axis), x, index)


@runs
def index_sample(x: Any, index: Any) -> FedModel:
    return model_of_node(lambda *inputs: ops.gather_elements(*inputs, 1), x, index)


@runs
def put_along_axis(x: Any, index: Any, value: Any, axis: int, reduce: str = "assign") -> FedModel:
    reduction = {"assign": "none", "add": "sum"}.get(reduce)
    require_default(such_reduction=not reduction)
    return model_of_node(
        lambda *inputs: ops.scatter_elements_update(*inputs, reduction), x, index, value, axis
    )


@runs
def scatter(x: Any, index: Any, updates: Any, overwrite: bool = True) -> FedModel:
    require_default(sum_of_updates=not overwrite)
    return model_of_node(ops.scatter_update, x, index, updates, 0)


def __getattr__(op: str) -> Any:
    if op not in RECORDS:
        raise AttributeError(op)
    return getattr(values, op)
