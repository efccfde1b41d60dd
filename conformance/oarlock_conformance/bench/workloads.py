"""What is timed. Each workload makes its arguments from a fixed seed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

Args = dict[str, Any]
ROUTING = "routing"  # not an operator, but the chain of five that one layer calls


@dataclass(frozen=True)
class Workload:
    op: str
    name: str
    make: Callable[[Generator, int], Args]

    def args(self, scale: int = 1) -> Args:
        """`scale` multiplies the batch."""
        return self.make(np.random.default_rng(0), scale)


def route(ops: Any, gate: Any, value: Any, prob: Any, capacity: Any) -> Any:
    """One layer's routing, from any set of the five operators."""
    experts = len(capacity)
    quota = ops.limit_by_capacity(ops.number_count(gate, experts), capacity, 1)
    gate = ops.random_routing(ops.prune_gate_by_capacity(gate, quota, experts, 1), value, prob)
    cum_count = ops.number_count(gate, experts).cumsum(0)
    return ops.assign_pos(gate, cum_count, cum_count[-1:])


def _values(rng: Generator, shape: Sequence[int], dtype: str) -> Any:
    """Small whole numbers, whose sums are exact in any order."""
    return rng.integers(0, 2 if dtype == "bool" else 4, shape, np.int8).astype(dtype)


def _beams(steps: int, batch: int, width: int, dtype: str, rng: Generator, scale: int) -> Args:
    shape = steps, batch * scale, width
    return {
        "ids": rng.integers(0, 32000, shape, np.int32).astype(dtype),
        "parents": rng.integers(0, width, shape, np.int32).astype(dtype),
    }


def _sequences(count: int, low: int, high: int, window: int, rng: Generator, scale: int) -> Args:
    offsets = np.append(0, rng.integers(low, high + 1, count * scale).cumsum())
    ids = rng.integers(1, 32000, (offsets[-1], 1))
    return {"x": (ids, [offsets]), "win_size": window, "pad_value": 0}


def _gate(tokens: int, choices: int, experts: int, skewed: bool, rng: Generator, scale: int) -> Any:
    shape = tokens * scale, choices
    if not skewed:
        return rng.integers(0, experts, shape)
    shares = 0.5 ** np.arange(experts)
    gate = rng.choice(experts, shape, p=shares / shares.sum())
    return np.where(rng.random(shape) < 0.1, -1, gate)


def _gate_args(op: str, spec: tuple[int, int, int, bool], rng: Generator, scale: int) -> Args:
    gate, experts = _gate(*spec, rng, scale), spec[2]
    capacity = np.full(experts, gate.size // experts)
    if op == "number_count":
        return {"numbers": gate, "upper_range": experts}
    if op == "prune_gate_by_capacity":
        return {"gate_idx": gate, "expert_count": capacity, "n_expert": experts, "n_worker": 1}
    if op == "assign_pos":
        cum_count = np.bincount(gate[gate >= 0], minlength=experts).cumsum()
        return {"x": gate, "cum_count": cum_count, "eff_num_len": cum_count[-1:].copy()}
    value, prob = rng.random(gate.shape, np.float32) / 2, rng.random(len(gate), np.float32)
    if op == "random_routing":
        return {"topk_idx": gate, "topk_value": value, "prob": prob}
    return {"gate": gate, "value": value, "prob": prob, "capacity": capacity}


def _counts(workers: int, experts: int, rng: Generator, scale: int) -> Args:
    return {
        "expert_count": rng.integers(0, 100, (workers * scale, experts)),
        "capacity": np.full(experts, 45 * workers * scale),
        "n_worker": workers * scale,
    }


def _expand(
    op: str, small: list[int], large: list[int], dtype: str, rng: Generator, scale: int
) -> Args:
    batch = small[0] * scale if small[0] == large[0] else 1
    x, shape = _values(rng, [batch, *small[1:]], dtype), [large[0] * scale, *large[1:]]
    if op == "expand_v2":
        return {"x": x, "shape": shape}
    return {"x": x, "out_grad": _values(rng, shape, dtype)}


def _concat(op: str, shapes: list[list[int]], axis: int, rng: Generator, scale: int) -> Args:
    xs = [_values(rng, [shape[0] * scale, *shape[1:]], "float32") for shape in shapes]
    if op == "concat":
        return {"xs": xs, "axis": axis}
    return {"xs": xs, "out_grad": np.concatenate(xs, axis), "axis": axis}


def _gate_workloads(op: str, gates: Sequence[tuple[int, int, int, bool]]) -> list[Workload]:
    return [
        Workload(
            op,
            f"{spec[0]}x{spec[1]}, {spec[2]} experts{', skewed' * spec[3]}",
            partial(_gate_args, op, spec),
        )
        for spec in gates
    ]


def _text(shape: Sequence[int]) -> str:
    return f"[{','.join(map(str, shape))}]"


BEAMS = [(32, 4, 4), (256, 8, 5), (256, 128, 10), (1024, 512, 16)]
SEQUENCES = [(1, 20, 20, 3), (128, 5, 30, 2), (50_000, 10, 30, 4), (1000, 900, 1100, 16)]
GATES = [
    (32, 8, 256, False),
    (4096, 2, 64, False),
    (16384, 2, 8, True),
    (4096, 8, 256, False),
    (524288, 8, 64, False),
]
TOP_2_GATES = [(32, 2, 8, False), *GATES[1:3], (524288, 2, 64, False)]
BROADCASTS = [
    ([4, 1, 16], [4, 8, 16], "float32"),
    ([1785, 1], [1785, 128], "float32"),
    ([262144, 1], [262144, 3], "float32"),
    ([1, 4], [262144, 4], "float32"),
    ([32, 807, 1], [32, 807, 807], "float32"),
    ([8, 1, 1, 2048], [8, 1, 2048, 2048], "bool"),
    ([1, 8, 1, 2048, 128], [1, 8, 4, 2048, 128], "float16"),
]
JOINS = {
    "191 x [1]": ([[1]] * 191, 0),
    "4 x [65536,1], axis 1": ([[65536, 1]] * 4, 1),
    "4 x [8,256,14,14], axis 0": ([[8, 256, 14, 14]] * 4, 0),
    "[40,8,128,64] + [40,8,1,64], axis 2": ([[40, 8, 128, 64], [40, 8, 1, 64]], 2),
}

WORKLOADS = [
    *(
        Workload("gather_tree", f"{dtype} {_text(shape)}", partial(_beams, *shape, dtype))
        for dtype in ("int64", "int32")
        for shape in BEAMS
    ),
    *(
        Workload(
            "sequence_enumerate",
            f"{count} x {low}-{high} ids, window {window}",
            partial(_sequences, count, low, high, window),
        )
        for count, low, high, window in SEQUENCES
    ),
    *_gate_workloads("assign_pos", GATES),
    *(
        Workload(
            op,
            f"{dtype} {_text(small)} to {_text(large)}",
            partial(_expand, op, small, large, dtype),
        )
        for op in ("expand_v2", "expand_v2_grad")
        for small, large, dtype in BROADCASTS
        if (op, dtype) != ("expand_v2_grad", "bool")
    ),
    *(
        Workload(op, name, partial(_concat, op, *join))
        for op in ("concat", "concat_grad")
        for name, join in JOINS.items()
    ),
    *_gate_workloads("number_count", GATES),
    *(
        Workload(
            "limit_by_capacity",
            f"{workers} workers, {experts} experts",
            partial(_counts, workers, experts),
        )
        for workers, experts in [(1, 8), (8, 256), (256, 2048)]
    ),
    *_gate_workloads("prune_gate_by_capacity", GATES),
    *_gate_workloads("random_routing", TOP_2_GATES),
    *_gate_workloads(ROUTING, TOP_2_GATES),
]
