"""A few tokens, and the scores of an attention layer under a mask."""

import numpy as np

from oarlock_conformance.bench.record import Benchmark, timed
from oarlock_conformance.bench.tensors import Drawn, in_onnx, in_paddle, in_torch, workloads

MASKS = [Drawn(shape, "bool") for shape in ([1, 128], [12, 128, 128], [64, 65536])]
MASKS += [Drawn([64, 16384], "bool", share) for share in (0.01, 0.5, 0.99)]
BENCHMARK = Benchmark(
    workloads(
        *({"condition": mask, "x": Drawn(mask.shape), "y": Drawn(mask.shape)} for mask in MASKS)
    ),
    numpy={"where": timed(np.where)},
    torch=in_torch("where"),
    paddle=in_paddle("where"),
    onnx=in_onnx("Where"),
)
