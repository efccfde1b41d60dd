"""The cost of a call, which the size of x must not change."""

import numpy as np

from oarlock_conformance.bench.record import Benchmark
from oarlock_conformance.bench.reshaping import workload

BENCHMARK = Benchmark(
    workloads=workload([2, 11], "int64") | workload([8, 256, 56, 56]),
    numpy={"array": lambda x: lambda: np.array(x.shape, np.int32)},
    only_copies=True,
)
