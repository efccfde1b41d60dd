"""OpenVINO's own Broadcast, Concat and GatherTree, which never claimed Paddle's rules."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock_conformance.adapters import _openvino
from oarlock_conformance.adapters._openvino import FedModel, one_node_model, ops
from oarlock_conformance.adapters._shapes import as_one_array, is_constant

__version__ = _openvino.VERSION


def expand_v2(x: Any, shape: Any) -> Any:
    return _openvino.run(*_broadcast(x, shape))[0]


def concat(xs: Any, axis: int = 0) -> Any:
    return _openvino.run(*_concat(xs, axis))[0]


def gather_tree(ids: Any, parents: Any) -> Any:
    return _openvino.run(*_gather_tree(ids, parents))[0]


def _broadcast(x: Any, shape: Any) -> FedModel:
    sizes = as_one_array(shape)
    if is_constant(shape):
        return one_node_model(lambda data: ops.broadcast(data, ops.constant(sizes)), {"x": x})
    return one_node_model(ops.broadcast, {"x": x, "shape": sizes})


def _concat(xs: Any, axis: int) -> FedModel:
    feed = {f"x{i}": x for i, x in enumerate(xs)}
    return one_node_model(lambda *inputs: ops.concat([*inputs], axis), feed)


def _gather_tree(ids: Any, parents: Any) -> FedModel:
    """GatherTree is Paddle's operator when every length is full and the end token never occurs."""
    steps, batches = (*ids.shape, 1, 1)[:2]
    taken = set(np.unique(ids).tolist())
    end_token = next(token for token in range(100, len(taken) + 101) if token not in taken)
    lengths = _openvino.constant(np.full(batches, steps).astype(ids.dtype))
    end = _openvino.constant(np.array(end_token).astype(ids.dtype))
    feed = {"ids": ids, "parents": parents}
    return one_node_model(lambda *inputs: ops.gather_tree(*inputs, lengths, end), feed)


MODELS: dict[str, Callable[..., FedModel]] = {
    "expand_v2": _broadcast,
    "concat": _concat,
    "gather_tree": _gather_tree,
}
