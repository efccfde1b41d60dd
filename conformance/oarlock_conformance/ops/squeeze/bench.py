"""A check and a copy. The peers give views, so each is timed with a plain copy of its view."""

from functools import partial

import numpy as np

from oarlock_conformance.bench.record import Benchmark, OnnxNode
from oarlock_conformance.bench.reshaping import cloned, copied, workload

BENCHMARK = Benchmark(
    workloads=workload([1, 512, 1, 1], axes=[2, 3])
    | workload([8400, 1], axes=[1])
    | workload([32, 512, 1, 80], axes=[2]),
    numpy={"squeeze, copy": lambda x, axes: copied(np.ndarray.squeeze)(x, tuple(axes))},
    torch={"squeeze_copy": lambda torch, *args: partial(torch.squeeze_copy, *args)},
    paddle=cloned("squeeze"),
    onnx=lambda x, axes: OnnxNode("Squeeze", {"x": x}, {"axes": np.array(axes)}),
)
