"""A few flags, an attention mask against a row, and large tensors."""

import numpy as np

from oarlock_conformance.bench.record import Benchmark, timed
from oarlock_conformance.bench.tensors import Drawn, in_onnx, in_paddle, in_torch, workloads


def _benchmark(op: str, dtype: str, onnx: str = "") -> Benchmark:
    shapes = [([1, 128], [1, 128]), ([8, 256, 256], [8, 1, 256]), ([64, 16384], [64, 16384])]
    names = "x" if op.endswith(("not", "nan")) else "xy"
    calls = ({name: Drawn(shape, dtype) for name, shape in zip(names, pair)} for pair in shapes)
    return Benchmark(
        workloads(*calls),
        numpy={op: timed(getattr(np, op))},
        torch=in_torch(op),
        paddle=in_paddle(op),
        onnx=in_onnx(onnx) if onnx else {},
    )


WAYS = ("and", "or", "xor", "not")
BENCHMARK = {
    **{f"logical_{how}": _benchmark(f"logical_{how}", "bool", how.title()) for how in WAYS},
    **{f"bitwise_{how}": _benchmark(f"bitwise_{how}", "int32") for how in WAYS},
    "isnan": _benchmark("isnan", "float32", "IsNaN"),
}
