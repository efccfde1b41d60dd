"""Causal masks."""

import numpy as np

from oarlock_conformance.bench.record import Benchmark, timed
from oarlock_conformance.bench.tensors import Drawn, in_paddle, in_torch, workloads

WORKLOADS = workloads(
    *({"x": Drawn(shape), "diagonal": 0} for shape in ([1, 16, 16], [1, 1024, 1024]))
)
BENCHMARK = {
    op: Benchmark(
        WORKLOADS, numpy={op: timed(getattr(np, op))}, torch=in_torch(op), paddle=in_paddle(op)
    )
    for op in ("tril", "triu")
}
