"""What is timed: the workloads of every `ops/NAME/bench.py`, each made from a fixed seed."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from oarlock_conformance import ops
from oarlock_conformance.bench.record import Args, Benchmark, MakeArgs


@dataclass(frozen=True)
class Workload:
    op: str
    name: str
    make: MakeArgs

    def args(self, scale: int = 1) -> Args:
        """`scale` multiplies the batch."""
        return self.make(np.random.default_rng(0), scale)


def _find_benchmarks() -> dict[str, Benchmark]:
    names = sorted(folder.name for folder in Path(ops.__file__).parent.iterdir())
    found = {name: module.BENCHMARK for name in names if (module := ops.module_of(name, "bench"))}
    return dict(sorted(found.items(), key=lambda item: item[1].position))


BENCHMARKS = _find_benchmarks()
WORKLOADS = [
    Workload(op, name, make)
    for op, benchmark in BENCHMARKS.items()
    for name, make in benchmark.workloads.items()
]
