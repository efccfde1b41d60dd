"""A check and a copy. The peers give views, so each is timed with a plain copy of its view."""

from typing import Any

import numpy as np

from oarlock_conformance.bench.record import Benchmark, Call, OnnxNode
from oarlock_conformance.bench.reshaping import cloned, copied, workload


def merged(x: Any, start_axis: int, stop_axis: int) -> list[int]:
    return [*x.shape[:start_axis], -1, *x.shape[stop_axis + 1 :]]


def reshaping(x: Any, *axes: int) -> Call:
    return copied(np.ndarray.reshape)(x, merged(x, *axes))


BENCHMARK = Benchmark(
    workloads=workload([1, 512, 1, 1], start_axis=1, stop_axis=3)
    | workload([8400, 3, 4], start_axis=0, stop_axis=1)
    | workload([8, 768, 14, 14], start_axis=2, stop_axis=3),
    numpy={"reshape, copy": reshaping},
    torch={"flatten, clone": lambda torch, x, *axes: lambda: x.flatten(*axes).clone()},
    paddle=cloned("flatten"),
    onnx=lambda x, *axes: OnnxNode("Reshape", {"x": x}, {"shape": np.array(merged(x, *axes))}),
)
