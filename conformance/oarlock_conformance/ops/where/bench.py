"""A few tokens, and the scores of an attention layer under a mask."""

import numpy as np

from oarlock_conformance.bench.record import Benchmark, timed
from oarlock_conformance.bench.tensors import Drawn, in_onnx, in_paddle, in_torch, workloads

SHAPES = ([1, 128], [12, 128, 128], [64, 65536])
BENCHMARK = Benchmark(
    workloads(
        *({"condition": Drawn(each, "bool"), "x": Drawn(each), "y": Drawn(each)} for each in SHAPES)
    ),
    numpy={"where": timed(np.where)},
    torch=in_torch("where"),
    paddle=in_paddle("where"),
    onnx=in_onnx("Where"),
)
