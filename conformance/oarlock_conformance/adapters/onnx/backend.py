"""One-node ONNX models. ONNX never claimed Paddle's rules: it has no -1, for one."""

from __future__ import annotations

from typing import Any

from oarlock_conformance.adapters.onnx import models, values
from oarlock_conformance.adapters.onnx.models import run_node
from oarlock_conformance.adapters.sizes import (
    MAX_OUTPUTS,
    as_ints,
    is_count,
    require_default,
)
from oarlock_conformance.worker.load import RECORDS

__version__ = models.VERSIONS["onnxruntime"]
VERSIONS = models.VERSIONS
REFUSALS = models.REFUSALS
TAKES_LOD = False


def expand_v2(x: Any, shape: Any) -> Any:
    return run_node("Expand", x, shape)[0]


def concat(xs: Any, axis: int = 0) -> Any:
    return run_node("Concat", *xs, axis=axis)[0]


def reshape(x: Any, shape: Any) -> Any:
    return run_node("Reshape", x, shape)[0]


def squeeze(x: Any, axes: Any = ()) -> Any:
    return run_node(
        "Squeeze", x, *([] if isinstance(axes, (list, tuple)) and not axes else [axes])
    )[0]


def unsqueeze(x: Any, axes: Any) -> Any:
    return run_node("Unsqueeze", x, axes)[0]


def transpose(x: Any, perm: Any) -> Any:
    require_default(empty_perm=not as_ints(perm))
    return run_node("Transpose", x, perm=as_ints(perm))[0]


def slice(x: Any, axes: Any, starts: Any, ends: Any, decrease_axis: Any = ()) -> Any:
    require_default(decrease_axis=len(decrease_axis) > 0)
    return run_node("Slice", x, starts, ends, axes)[0]


def strided_slice(x: Any, axes: Any, starts: Any, ends: Any, strides: Any) -> Any:
    return run_node("Slice", x, starts, ends, axes, strides)[0]


def split(x: Any, num_or_sections: Any, axis: int = 0) -> Any:
    sections = [] if is_count(num_or_sections) else [num_or_sections]
    count = len(num_or_sections) if sections else as_ints([num_or_sections])[0]
    if not 0 < count <= MAX_OUTPUTS:
        raise NotImplementedError(f"a node with {count} outputs cannot be built")
    return run_node("Split", x, *sections, outputs=count, axis=axis)


def tile(x: Any, repeat_times: Any) -> Any:
    return run_node("Tile", x, repeat_times)[0]


def gather(x: Any, index: Any, axis: int = 0) -> Any:
    return run_node("Gather", x, index, axis=axis)[0]


index_select = gather


def gather_nd(x: Any, index: Any) -> Any:
    return run_node("GatherND", x, index)[0]


def embedding(ids: Any, weight: Any, padding_idx: int = -1) -> Any:
    require_default(padding_idx=padding_idx != -1)
    return gather(weight, ids)


def take_along_axis(x: Any, index: Any, axis: int) -> Any:
    return run_node("GatherElements", x, index, axis=axis)[0]


def index_sample(x: Any, index: Any) -> Any:
    return take_along_axis(x, index, 1)


def put_along_axis(x: Any, index: Any, value: Any, axis: int, reduce: str = "assign") -> Any:
    require_default(reduction=reduce != "assign")
    return run_node("ScatterElements", x, index, value, axis=axis)[0]


def scatter(x: Any, index: Any, updates: Any, overwrite: bool = True) -> Any:
    require_default(sum_of_updates=not overwrite, other_index_than_a_list=index.ndim != 1)
    return run_node("ScatterND", x, index[:, None], updates)[0]


def __getattr__(op: str) -> Any:
    if op not in RECORDS:
        raise AttributeError(op)
    return getattr(values, op)
