"""PaddlePaddle 2.6 and 3.3. `paddle:gpu:0`, or a plug-in's name, runs it on that device.

An operator is its eager call, or else `NAME = static("NAME")`. Its graph follows from its record.
"""

from __future__ import annotations

from typing import Any

import paddle
from paddle import _C_ops, _legacy_C_ops
from paddle.base import core

from oarlock_conformance.adapters import _paddle_device, _paddle_graph, _paddle_routes
from oarlock_conformance.adapters._errors import DeviceError
from oarlock_conformance.adapters._paddle_errors import RULES, PaddleRefusalError, translated
from oarlock_conformance.adapters._paddle_ragged import *  # noqa: F403
from oarlock_conformance.adapters._paddle_routes import eager, gradient, require_operator
from oarlock_conformance.adapters._paddle_rows import *  # noqa: F403
from oarlock_conformance.adapters._paddle_shapes import *  # noqa: F403
from oarlock_conformance.adapters._paddle_slices import *  # noqa: F403
from oarlock_conformance.adapters._paddle_slots import Node

__version__ = paddle.__version__
PROFILE = _paddle_graph.PROFILE
REFUSALS = (PaddleRefusalError, DeviceError)
VAR_TYPES = {
    "lod_tensor": "LOD_TENSOR",
    "selected_rows": "SELECTED_ROWS",
    "lod_tensor_array": "LOD_TENSOR_ARRAY",
}

paddle.set_device("cpu")
paddle.disable_signal_handler()  # so that a crash is reported with its own signal

use_device = _paddle_device.use_device
run_op = _paddle_routes.run_op


@eager(
    keyed_by=("x", "cum_count"),
    rules={
        r"Input\(cum_count\)": "cum_count_given",
        r"Input\(eff_num_len\)": "eff_num_len_given",
        r"Input\(X\)": "x_given",
        r"Output\(Out\)": "out_given",
        "as int64": "int64",
        "cum_count and X": "same_dtype",
    },
)
def assign_pos(x: Any, cum_count: Any, eff_num_len: Any) -> Any:
    return _legacy_C_ops.assign_pos(x, cum_count, eff_num_len)


@eager(
    rules={
        "data_type": "same_dtype",
        "axis is expected": "axis_in_range",
        r"shape of input\[": "same_rank",
        r"dimension of input\[": "same_dims",
    }
)
def concat(xs: Any, axis: int = 0) -> Any:
    return _C_ops.concat(xs, axis)


@gradient()
def concat_grad(xs: Any, out_grad: Any, axis: int = 0, no_grad: Any = ()) -> Any:
    return _C_ops.concat(xs, axis)


@eager(
    rules={
        "elements .*of 'shape'.* greater than or equal": "shape_covers_rank",
        "be zero|value given is 0": "size_not_zero",
        "non-existing": "new_axis_positive",
        "non-singleton": "size_matches",
        "only -1|than 0, but the value given is -": "only_minus_one",
    }
)
def expand_v2(x: Any, shape: Any) -> Any:
    return _legacy_C_ops.expand_v2(x, "shape", shape)


@gradient()
def expand_v2_grad(x: Any, out_grad: Any) -> Any:
    return _C_ops.expand(x, out_grad.shape)


@eager(
    rules={
        r"Input\(Ids\).* null": "ids_not_null",
        r"Input\(Parents\).* null": "parents_not_null",
        "3D tensor": "rank_three",
        "kernel with key": "dtype",
        r"shape of Input\(Parents\)": "same_shape",
        "trying to retrieve": "same_dtype",
        "less than beam": "parent_below_width",
        "than or equal to 0": "parent_not_negative",
    }
)
def gather_tree(ids: Any, parents: Any) -> Any:
    return paddle.nn.functional.gather_tree(ids, parents)


@eager(rules={"as int64": "int64", "should be same": "same_dtype"})
def limit_by_capacity(expert_count: Any, capacity: Any, n_worker: int) -> Any:
    return _legacy_C_ops.limit_by_capacity(expert_count, capacity, "n_worker", n_worker)


@eager(rules={"be int64": "int64"})
def number_count(numbers: Any, upper_range: int) -> Any:
    return _legacy_C_ops.number_count(numbers, "upper_range", upper_range)


@eager(
    rules={
        "as int64": "int64",
        "should be same": "same_dtype",
        "elements for expert_count": "size_matches",
    }
)
def prune_gate_by_capacity(gate_idx: Any, expert_count: Any, n_expert: int, n_worker: int) -> Any:
    attrs = "n_expert", n_expert, "n_worker", n_worker
    return _legacy_C_ops.prune_gate_by_capacity(gate_idx, expert_count, *attrs)


@eager(
    keyed_by=("topk_value", "prob"),
    rules={
        "be int64": "int64",
        "Expected topk_idx_dims": "same_shape",
        "Expected prob_dims": "prob_matches",
    },
)
def random_routing(topk_idx: Any, topk_value: Any, prob: Any) -> Any:
    return _legacy_C_ops.random_routing(prob, topk_value, topk_idx)


# concat_p has no kernel, so its record has no slots.
RULES["concat_p"] = {
    "directly": "not_executable",
    "The type of": "same_var_type",
    "datatype": "same_dtype",
    "dimensions of": "same_rank",
    "at dimension": "same_dims",
}


def concat_p(xs: Any, axis: int) -> Any:
    return run_op("concat_p", {"XS": xs}, {"axis": axis}, ["Y"])["Y"]


def infer_concat_p(xs: Any, axis: int) -> Any:
    require_operator("concat_p", {})
    types = {name: getattr(core.VarDesc.VarType, own) for name, own in VAR_TYPES.items()}
    with translated("concat_p"), _paddle_graph.new_graph() as graph:
        variables = [
            graph.block.create_var(name=f"x{i}", shape=shape, dtype=dtype, type=types[var_type])
            for i, (shape, dtype, var_type) in enumerate(xs)
        ]
        y = graph.add(Node("concat_p", {"XS": variables}, {"axis": axis}, {"Y": None}))["Y"]
        dtype = paddle.base.data_feeder.convert_dtype(y.dtype).replace("uint16", "bfloat16")
        return y.shape, dtype, next(name for name in types if types[name] == y.type)
