"""A few tokens by one step, thin rows, and the shifted windows of Swin."""

from functools import partial

import numpy as np

from oarlock_conformance.bench.record import Benchmark, timed
from oarlock_conformance.bench.reshaping import workload

BENCHMARK = Benchmark(
    workloads=workload([2, 16], shifts=[1], axis=[1])
    | workload([65536, 4], shifts=[1], axis=[1])
    | workload([8, 56, 56, 96], shifts=[-3, -3], axis=[1, 2]),
    numpy={"roll": timed(np.roll)},
    torch={"roll": lambda torch, *args: partial(torch.roll, *args)},
    paddle=lambda paddle, *args: partial(paddle._C_ops.roll, *args),
    target=1.3,
)
