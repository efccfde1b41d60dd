"""Gates with their running counts."""

from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import GATES, gate_workloads
from oarlock_conformance.bench.record import Args, Benchmark, timed


def args_for(gate: Any, experts: int, _: Generator) -> Args:
    cum_count = np.bincount(gate[gate >= 0], minlength=experts).cumsum()
    return {"x": gate, "cum_count": cum_count, "eff_num_len": cum_count[-1:].copy()}


def with_numpy(x: Any, cum_count: Any, eff_num_len: Any) -> Any:
    """A stable sort of narrow keys is a radix sort. A dropped slot's -1 wraps, and comes last."""
    return x.astype(np.uint8).argsort(None, "stable")[: eff_num_len[0]]


def with_torch(torch: Any, x: Any, cum_count: Any, eff_num_len: Any) -> Any:
    return x.view(-1).to(torch.uint8).argsort(stable=True)[: eff_num_len[0]]


BENCHMARK = Benchmark(
    workloads=gate_workloads(GATES, args_for),
    numpy={"idiom": timed(with_numpy)},
    torch={"idiom": timed(with_torch)},
    position=3,
)
