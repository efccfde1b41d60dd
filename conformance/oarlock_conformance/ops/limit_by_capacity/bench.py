"""Counts that ask for a tenth more than the capacity."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.record import Args, Benchmark, timed


def counts(workers: int, experts: int, rng: Generator, scale: int) -> Args:
    return {
        "expert_count": rng.integers(0, 100, (workers * scale, experts)),
        "capacity": np.full(experts, 45 * workers * scale),
        "n_worker": workers * scale,
    }


def with_numpy(expert_count: Any, capacity: Any, n_worker: int) -> Any:
    if n_worker == 1:
        return np.minimum(expert_count, capacity)
    served = np.minimum(expert_count.cumsum(0), capacity)
    served[1:] -= served[:-1]
    return served


def with_torch(torch: Any, expert_count: Any, capacity: Any, n_worker: int) -> Any:
    if n_worker == 1:
        return torch.minimum(expert_count, capacity)
    served = torch.minimum(expert_count.cumsum(0), capacity)
    return torch.cat([served[:1], served.diff(dim=0)])


BENCHMARK = Benchmark(
    workloads={
        f"{workers} workers, {experts} experts": partial(counts, workers, experts)
        for workers, experts in [(1, 8), (8, 256), (256, 2048)]
    },
    numpy={"idiom": timed(with_numpy)},
    torch={"idiom": timed(with_torch)},
    position=9,
)
