"""Gates, counted over all their experts."""

from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import GATES, gate_workloads
from oarlock_conformance.bench.record import Args, Benchmark, timed


def args_for(gate: Any, experts: int, _: Generator) -> Args:
    return {"numbers": gate, "upper_range": experts}


def with_numpy(numbers: Any, upper_range: int) -> Any:
    try:
        return np.bincount(numbers.ravel(), None, upper_range)
    except ValueError:  # some slots are dropped
        return np.bincount(numbers.ravel() + 1, None, upper_range + 1)[1:]


def with_torch(torch: Any, numbers: Any, upper_range: int) -> Any:
    return torch.bincount(numbers.view(-1) + 1, None, upper_range + 1)[1:]


BENCHMARK = Benchmark(
    workloads=gate_workloads(GATES, args_for),
    numpy={"idiom": timed(with_numpy)},
    torch={"idiom": timed(with_torch)},
    position=8,
)
