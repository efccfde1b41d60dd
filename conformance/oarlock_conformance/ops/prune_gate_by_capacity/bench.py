"""Gates in which each expert has an even share as its quota."""

from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import GATES, gate_workloads
from oarlock_conformance.bench.record import Args, Benchmark, timed
from oarlock_conformance.ops.number_count import bench as number_count


def args_for(gate: Any, experts: int, _: Generator) -> Args:
    quotas = np.full(experts, gate.size // experts)
    return {"gate_idx": gate, "expert_count": quotas, "n_expert": experts, "n_worker": 1}


def with_numpy(gate_idx: Any, expert_count: Any, n_expert: int, _: int) -> Any:
    order = gate_idx.astype(np.uint8).argsort(None, "stable")
    counts = number_count.with_numpy(gate_idx, n_expert)
    excess = np.maximum(counts - expert_count, 0)
    late = (counts.cumsum() - excess.cumsum()).repeat(excess)  # each group's tail, in `order`
    out = gate_idx.copy()
    out.ravel()[order[late + np.arange(len(late))]] = -1
    return out


def with_torch(torch: Any, gate_idx: Any, expert_count: Any, n_expert: int, _: int) -> Any:
    order = gate_idx.view(-1).to(torch.uint8).argsort(stable=True)
    counts = number_count.with_torch(torch, gate_idx, n_expert)
    excess = (counts - expert_count).clamp_min(0)
    late = (counts.cumsum(0) - excess.cumsum(0)).repeat_interleave(excess)
    dropped = order[late + torch.arange(len(late))]
    return gate_idx.view(-1).index_fill(0, dropped, -1).view(gate_idx.shape)


BENCHMARK = Benchmark(
    workloads=gate_workloads(GATES, args_for),
    numpy={"idiom": timed(with_numpy)},
    torch={"idiom": timed(with_torch)},
    position=10,
)
