"""A check and a copy. The peers give views, so each is timed with a plain copy of its view."""

from functools import partial
from operator import getitem
from typing import Any

import numpy as np

from oarlock_conformance.bench.record import Benchmark, Call, OnnxNode
from oarlock_conformance.bench.reshaping import cloned, copied, workload


def indexing(x: Any, axes: list[int]) -> Call:
    (axis,) = axes  # torch inserts no more
    return copied(getitem)(x, (*[slice(None)] * axis, None))


BENCHMARK = Benchmark(
    workloads=workload([4], "int64", axes=[0])
    | workload([8400], axes=[1])
    | workload([8, 512, 768], axes=[1]),
    numpy={"newaxis, copy": indexing},
    torch={"unsqueeze_copy": lambda torch, x, axes: partial(torch.unsqueeze_copy, x, *axes)},
    paddle=cloned("unsqueeze"),
    onnx=lambda x, axes: OnnxNode("Unsqueeze", {"x": x}, {"axes": np.array(axes)}),
)
