"""One-node models of OpenVINO's own operators, which never claimed Paddle's rules."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from oarlock_conformance.adapters.openvino import models
from oarlock_conformance.adapters.openvino.models import FedModel, ops
from oarlock_conformance.adapters.sizes import (
    as_ints,
    as_one_array,
    is_count,
    require_default,
)

__version__ = models.VERSION
REFUSALS = models.REFUSALS
TAKES_LOD = False
MODELS: dict[str, Callable[..., FedModel]] = {}  # of one output, for the benchmark


def _runs(model_of: Callable[..., FedModel]) -> Callable[..., Any]:
    MODELS[model_of.__name__] = model_of
    return wraps(model_of)(lambda **arguments: models.run(*model_of(**arguments))[0])


def _model(make_node: Callable[..., Any], *arguments: Any) -> FedModel:
    """Tensors are fed, and integers and lists of them are constants."""
    arrays = [np.array(each) if isinstance(each, int) else as_one_array(each) for each in arguments]
    graph = models.Graph(x for x, given in zip(arrays, arguments) if isinstance(given, np.ndarray))
    return graph.model(make_node(*map(graph.input, arrays)).outputs())


@_runs
def expand_v2(x: Any, shape: Any) -> FedModel:
    return _model(ops.broadcast, x, shape)


@_runs
def concat(xs: Any, axis: int = 0) -> FedModel:
    return _model(lambda *inputs: ops.concat([*inputs], axis), *xs)


@_runs
def gather_tree(ids: Any, parents: Any) -> FedModel:
    """GatherTree is Paddle's operator when every length is full and the end token never occurs."""
    steps, batches = (*ids.shape, 1, 1)[:2]
    taken = set(np.unique(ids).tolist())
    end_token = next(token for token in range(100, len(taken) + 101) if token not in taken)
    lengths = models.constant(np.full(batches, steps).astype(ids.dtype))
    end = models.constant(np.array(end_token).astype(ids.dtype))
    return _model(lambda *inputs: ops.gather_tree(*inputs, lengths, end), ids, parents)


@_runs
def gather_tree_with_end(ids: Any, parents: Any, lengths: Any, end_token: int) -> FedModel:
    end = np.array(end_token).astype(ids.dtype)
    if end.item() != end_token:
        raise NotImplementedError("the end token is a tensor of the ids' dtype, and does not fit")
    return _model(ops.gather_tree, ids, parents, lengths, end)


@_runs
def reshape(x: Any, shape: Any) -> FedModel:
    return _model(lambda *inputs: ops.reshape(*inputs, special_zero=True), x, shape)


@_runs
def squeeze(x: Any, axes: Any = ()) -> FedModel:
    return _model(ops.squeeze, x, [] if isinstance(axes, tuple) and not axes else axes)


@_runs
def unsqueeze(x: Any, axes: Any) -> FedModel:
    return _model(ops.unsqueeze, x, axes)


@_runs
def transpose(x: Any, perm: Any) -> FedModel:
    return _model(ops.transpose, x, perm)


@_runs
def slice(x: Any, axes: Any, starts: Any, ends: Any, decrease_axis: Any = ()) -> FedModel:
    require_default(decrease_axis=len(decrease_axis) > 0)
    return _model(ops.slice, x, starts, ends, [1] * len(axes), axes)


@_runs
def strided_slice(x: Any, axes: Any, starts: Any, ends: Any, strides: Any) -> FedModel:
    return _model(ops.slice, x, starts, ends, strides, axes)


def split(x: Any, num_or_sections: Any, axis: int = 0) -> Any:
    if not is_count(num_or_sections):
        return models.run(*_model(ops.variadic_split, x, axis, num_or_sections))
    (count,) = as_ints([num_or_sections])
    return models.run(*_model(lambda *inputs: ops.split(*inputs, count), x, axis))


@_runs
def tile(x: Any, repeat_times: Any) -> FedModel:
    return _model(ops.tile, x, repeat_times)


@_runs
def roll(x: Any, shifts: Any, axis: Any = ()) -> FedModel:
    require_default(flat_form=len(axis) == 0)
    return _model(ops.roll, x, shifts, axis)


@_runs
def gather(x: Any, index: Any, axis: int = 0) -> FedModel:
    return _model(ops.gather, x, index, axis)


@_runs
def index_select(x: Any, index: Any, axis: int = 0) -> FedModel:
    return _model(ops.gather, x, index, axis)


@_runs
def gather_nd(x: Any, index: Any) -> FedModel:
    return _model(ops.gather_nd, x, index)


@_runs
def embedding(ids: Any, weight: Any, padding_idx: int = -1) -> FedModel:
    require_default(padding_idx=padding_idx != -1)
    return _model(ops.gather, weight, ids, 0)


@_runs
def take_along_axis(x: Any, index: Any, axis: int) -> FedModel:
    return _model(lambda *inputs: ops.gather_elements(*inputs, axis), x, index)


@_runs
def index_sample(x: Any, index: Any) -> FedModel:
    return _model(lambda *inputs: ops.gather_elements(*inputs, 1), x, index)


@_runs
def put_along_axis(x: Any, index: Any, value: Any, axis: int, reduce: str = "assign") -> FedModel:
    reduction = {"assign": "none", "add": "sum"}.get(reduce)
    require_default(such_reduction=not reduction)
    return _model(
        lambda *inputs: ops.scatter_elements_update(*inputs, reduction), x, index, value, axis
    )


@_runs
def scatter(x: Any, index: Any, updates: Any, overwrite: bool = True) -> FedModel:
    require_default(sum_of_updates=not overwrite)
    return _model(ops.scatter_update, x, index, updates, 0)
