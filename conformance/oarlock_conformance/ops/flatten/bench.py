"""A check and a copy, of a few items, of thin rows and of a batch."""

from typing import Any

import numpy as np

from oarlock_conformance.bench.record import Benchmark, Call
from oarlock_conformance.bench.reshaping import copied, workload


def merged(x: Any, start_axis: int, stop_axis: int) -> list[int]:
    return [*x.shape[:start_axis], -1, *x.shape[stop_axis + 1 :]]


def reshaping(x: Any, *axes: int) -> Call:
    return copied(np.ndarray.reshape)(x, merged(x, *axes))


BENCHMARK = Benchmark(
    workloads=workload([1, 512, 1, 1], start_axis=1, stop_axis=3)
    | workload([8400, 3, 4], start_axis=0, stop_axis=1)
    | workload([8, 768, 14, 14], start_axis=2, stop_axis=3),
    numpy={"reshape, copy": reshaping},
    only_copies=True,
)
