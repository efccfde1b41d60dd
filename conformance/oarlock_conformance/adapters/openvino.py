"""OpenVINO's own Broadcast, Concat and GatherTree, which never claimed Paddle's rules."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock_conformance.adapters import _openvino
from oarlock_conformance.adapters._openvino import one_node_model, ops
from oarlock_conformance.adapters._shapes import as_one_array, is_constant

__version__ = _openvino.VERSION
REFUSALS = (ValueError, RuntimeError)


def expand_v2(x: Any, shape: Any) -> Any:
    sizes = as_one_array(shape)
    if is_constant(shape):
        feed = {"x": x}
        model = one_node_model(lambda data: ops.broadcast(data, ops.constant(sizes)), feed)
    else:
        feed = {"x": x, "shape": sizes}
        model = one_node_model(ops.broadcast, feed)
    return _openvino.run(model, feed)


def concat(xs: Any, axis: int = 0) -> Any:
    feed = {f"x{i}": x for i, x in enumerate(xs)}
    return _openvino.run(one_node_model(lambda *inputs: ops.concat([*inputs], axis), feed), feed)


def gather_tree(ids: Any, parents: Any) -> Any:
    return _openvino.run(_gather_tree_model(ids, parents), {"ids": ids, "parents": parents})


def _gather_tree_model(ids: Any, parents: Any) -> Any:
    """GatherTree is Paddle's operator when every length is full and the end token never occurs."""
    steps, batches = (*ids.shape, 1, 1)[:2]
    end_token = np.setdiff1d(np.arange(100, ids.size + 101), ids)[0]
    lengths = ops.constant(np.full(batches, steps).astype(ids.dtype))
    end = ops.constant(np.array(end_token).astype(ids.dtype))
    feed = {"ids": ids, "parents": parents}
    return one_node_model(lambda *inputs: ops.gather_tree(*inputs, lengths, end), feed)
