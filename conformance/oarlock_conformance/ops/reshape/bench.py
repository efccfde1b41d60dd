"""A check and a copy. The peers give views, so each is timed with a plain copy of its view."""

from functools import partial

import numpy as np

from oarlock_conformance.bench.record import Benchmark, OnnxNode
from oarlock_conformance.bench.reshaping import cloned, copied, workload

BENCHMARK = Benchmark(
    workloads=workload([2, 11, 64], shape=[-1, 11, 4, 16])
    | workload([8400, 4], shape=[1, -1, 4])
    | workload([8, 512, 768], shape=[-1, 512, 12, 64]),
    numpy={"reshape, copy": copied(np.ndarray.reshape)},
    torch={"view_copy": lambda torch, *args: partial(torch.view_copy, *args)},
    paddle=cloned("reshape"),
    onnx=lambda x, shape: OnnxNode("Reshape", {"x": x}, {"shape": np.array(shape)}),
)
