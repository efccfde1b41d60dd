"""A scale for each corner of a box, thin rows of anchors, and queries for a batch."""

from functools import partial

import numpy as np

from oarlock_conformance.bench.record import Benchmark, OnnxNode, timed
from oarlock_conformance.bench.reshaping import workload

BENCHMARK = Benchmark(
    workloads=workload([2, 2], repeat_times=[1, 2])
    | workload([65536, 2], repeat_times=[1, 2])
    | workload([1, 900, 256], repeat_times=[8, 1, 1]),
    numpy={"tile": timed(np.tile)},
    torch={"repeat": lambda torch, x, repeats: partial(x.repeat, repeats)},
    paddle=lambda paddle, *args: partial(paddle._C_ops.tile, *args),
    onnx=lambda x, repeats: OnnxNode("Tile", {"x": x}, {"repeats": np.array(repeats)}),
    target=1.3,
)
