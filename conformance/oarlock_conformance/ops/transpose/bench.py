"""The orders of real models: of channels, of attention's heads and keys, and of windows."""

import numpy as np

from oarlock_conformance.bench.record import Benchmark
from oarlock_conformance.bench.reshaping import copied, workload

BENCHMARK = Benchmark(
    workloads=workload([2, 11, 12, 64], perm=[0, 2, 1, 3])
    | workload([1, 3136, 96], perm=[0, 2, 1])
    | workload([1080, 1920, 3], "uint8", perm=[2, 0, 1])
    | workload([8, 8, 7, 8, 7, 96], perm=[0, 1, 3, 2, 4, 5])
    | workload([8, 512, 12, 64], perm=[0, 2, 1, 3])
    | workload([8, 12, 512, 64], perm=[0, 1, 3, 2])
    | workload([2048, 2048], perm=[1, 0])
    | workload([8, 256, 56, 56], perm=[0, 2, 3, 1])
    | workload([4, 96, 80, 80], perm=[0, 2, 3, 1])
    | workload([4, 80, 80, 96], perm=[0, 3, 1, 2])
    | workload([1500, 900], perm=[1, 0]),
    numpy={"transpose, copy": copied(np.ndarray.transpose)},
    torch={"permute, contiguous": lambda torch, x, perm: lambda: x.permute(perm).contiguous()},
    # The graph's operator runs the copying kernel, where `_C_ops` gives a view.
    paddle=lambda paddle, x, perm: lambda: paddle._legacy_C_ops.transpose2(x, "axis", perm)[0],
    onnx={"Transpose": lambda node, x, perm: node("Transpose", x, perm=perm)},
)
