"""Paddle's operators of expert routing and beam search."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import _legacy_C_ops

from oarlock_conformance.adapters.paddle.spelling import spelt


@spelt(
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


@spelt(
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


@spelt(rules={"as int64": "int64", "should be same": "same_dtype"})
def limit_by_capacity(expert_count: Any, capacity: Any, n_worker: int) -> Any:
    return _legacy_C_ops.limit_by_capacity(expert_count, capacity, "n_worker", n_worker)


@spelt(rules={"be int64": "int64"})
def number_count(numbers: Any, upper_range: int) -> Any:
    return _legacy_C_ops.number_count(numbers, "upper_range", upper_range)


@spelt(
    rules={
        "as int64": "int64",
        "should be same": "same_dtype",
        "elements for expert_count": "size_matches",
    }
)
def prune_gate_by_capacity(gate_idx: Any, expert_count: Any, n_expert: int, n_worker: int) -> Any:
    attrs = "n_expert", n_expert, "n_worker", n_worker
    return _legacy_C_ops.prune_gate_by_capacity(gate_idx, expert_count, *attrs)


@spelt(
    rules={
        "be int64": "int64",
        "Expected topk_idx_dims": "same_shape",
        "Expected prob_dims": "prob_matches",
    },
)
def random_routing(topk_idx: Any, topk_value: Any, prob: Any) -> Any:
    return _legacy_C_ops.random_routing(prob, topk_value, topk_idx)
