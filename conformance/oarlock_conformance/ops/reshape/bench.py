"""A check and a copy, of a few items, of thin rows and of a batch."""

import numpy as np

from oarlock_conformance.bench.record import Benchmark
from oarlock_conformance.bench.reshaping import copied, workload

BENCHMARK = Benchmark(
    workloads=workload([2, 11, 64], shape=[-1, 11, 4, 16])
    | workload([8400, 4], shape=[1, -1, 4])
    | workload([8, 512, 768], shape=[-1, 512, 12, 64]),
    numpy={"reshape, copy": copied(np.ndarray.reshape)},
    only_copies=True,
)
