"""Gates in which half the second choices are dropped."""

from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import TOP_2_GATES, gate_workloads
from oarlock_conformance.bench.record import Args, Benchmark, timed


def args_for(gate: Any, _: int, rng: Generator) -> Args:
    value, prob = rng.random(gate.shape, np.float32) / 2, rng.random(len(gate), np.float32)
    return {"topk_idx": gate, "topk_value": value, "prob": prob}


def with_numpy(topk_idx: Any, topk_value: Any, prob: Any) -> Any:
    out = topk_idx.copy()
    out[:, 1] |= -(2 * topk_value[:, 1] < prob).view(np.int8)
    return out


def with_torch(torch: Any, topk_idx: Any, topk_value: Any, prob: Any) -> Any:
    out = topk_idx.clone()
    out[:, 1].masked_fill_(2 * topk_value[:, 1] < prob, -1)
    return out


BENCHMARK = Benchmark(
    workloads=gate_workloads(TOP_2_GATES, args_for),
    numpy={"idiom": timed(with_numpy)},
    torch={"idiom": timed(with_torch)},
    position=11,
)
