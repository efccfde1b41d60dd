"""A check and a copy, of a few items, of thin rows and of a batch."""

from operator import getitem
from typing import Any

import numpy as np

from oarlock_conformance.bench.record import Benchmark, Call
from oarlock_conformance.bench.reshaping import copied, workload


def merging(x: Any, start_axis: int, stop_axis: int) -> Call:
    return copied(np.ndarray.reshape)(x, [*x.shape[:start_axis], -1, *x.shape[stop_axis + 1 :]])


def indexing(x: Any, axes: list[int]) -> Call:
    (axis,) = axes  # torch inserts no more
    return copied(getitem)(x, (*[slice(None)] * axis, None))


BENCHMARK = {
    "reshape": Benchmark(
        workloads=workload([2, 11, 64], shape=[-1, 11, 4, 16])
        | workload([8400, 4], shape=[1, -1, 4])
        | workload([8, 512, 768], shape=[-1, 512, 12, 64]),
        numpy={"reshape, copy": copied(np.ndarray.reshape)},
        only_copies=True,
    ),
    "flatten": Benchmark(
        workloads=workload([1, 512, 1, 1], start_axis=1, stop_axis=3)
        | workload([8400, 3, 4], start_axis=0, stop_axis=1)
        | workload([8, 768, 14, 14], start_axis=2, stop_axis=3),
        numpy={"reshape, copy": merging},
        only_copies=True,
    ),
    "squeeze": Benchmark(
        workloads=workload([1, 512, 1, 1], axes=[2, 3])
        | workload([8400, 1], axes=[1])
        | workload([32, 512, 1, 80], axes=[2]),
        numpy={"squeeze, copy": lambda x, axes: copied(np.ndarray.squeeze)(x, tuple(axes))},
        only_copies=True,
    ),
    "unsqueeze": Benchmark(
        workloads=workload([4], "int64", axes=[0])
        | workload([8400], axes=[1])
        | workload([8, 512, 768], axes=[1]),
        numpy={"newaxis, copy": indexing},
        only_copies=True,
    ),
}
