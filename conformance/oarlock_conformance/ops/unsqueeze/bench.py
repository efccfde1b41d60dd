"""A check and a copy, of a few items, of thin rows and of a batch."""

from operator import getitem
from typing import Any

from oarlock_conformance.bench.record import Benchmark, Call
from oarlock_conformance.bench.reshaping import copied, workload


def indexing(x: Any, axes: list[int]) -> Call:
    (axis,) = axes  # torch inserts no more
    return copied(getitem)(x, (*[slice(None)] * axis, None))


BENCHMARK = Benchmark(
    workloads=workload([4], "int64", axes=[0])
    | workload([8400], axes=[1])
    | workload([8, 512, 768], axes=[1]),
    numpy={"newaxis, copy": indexing},
    only_copies=True,
)
