"""A check and a copy, of a few items, of thin rows and of a batch."""

import numpy as np

from oarlock_conformance.bench.record import Benchmark
from oarlock_conformance.bench.reshaping import copied, workload

BENCHMARK = Benchmark(
    workloads=workload([1, 512, 1, 1], axes=[2, 3])
    | workload([8400, 1], axes=[1])
    | workload([32, 512, 1, 80], axes=[2]),
    numpy={"squeeze, copy": lambda x, axes: copied(np.ndarray.squeeze)(x, tuple(axes))},
    only_copies=True,
)
