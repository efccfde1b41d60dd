"""What is timed: the workloads of every operator and whole job, each made from a fixed seed."""

import pkgutil
from dataclasses import dataclass
from importlib import import_module

import numpy as np

from oarlock_conformance.bench import jobs
from oarlock_conformance.bench.record import Args, Benchmark, MakeArgs
from oarlock_conformance.ops import declared_for
from oarlock_reference.catalogue import OPERATORS


@dataclass(frozen=True)
class Workload:
    op: str
    name: str
    make: MakeArgs

    def args(self, scale: int = 1) -> Args:
        """`scale` multiplies the batch."""
        return self.make(np.random.default_rng(0), scale)


def _find_benchmarks() -> dict[str, Benchmark]:
    found = {op: own for op in OPERATORS if (own := declared_for(op, "bench", "BENCHMARK"))}
    for job in pkgutil.iter_modules(jobs.__path__):
        found[job.name] = import_module(f"{jobs.__name__}.{job.name}").BENCHMARK
    return dict(sorted(found.items(), key=lambda item: (item[1].position, item[0])))


BENCHMARKS = _find_benchmarks()
WORKLOADS = [
    Workload(op, name, make)
    for op, benchmark in BENCHMARKS.items()
    for name, make in benchmark.workloads.items()
]
