"""Ids against the padding, positions against positions, and two tensors of scores."""

import numpy as np

from oarlock_conformance.bench.record import Benchmark, timed
from oarlock_conformance.bench.tensors import Drawn, in_onnx, in_paddle, in_torch, workloads

WORKLOADS = workloads(
    {"x": Drawn([1, 128], "int64"), "y": Drawn([1], "int64", is_batch=False)},
    {"x": Drawn([512, 1], "int64"), "y": Drawn([512], "int64", is_batch=False)},
    {"x": Drawn([64, 16384]), "y": Drawn([64, 16384])},
)
# In NumPy, torch and ONNX.
NAMES = {
    "equal": ("equal", "eq", "Equal"),
    "not_equal": ("not_equal", "ne", None),
    "less_than": ("less", "lt", "Less"),
    "less_equal": ("less_equal", "le", "LessOrEqual"),
    "greater_than": ("greater", "gt", "Greater"),
    "greater_equal": ("greater_equal", "ge", "GreaterOrEqual"),
}
BENCHMARK = {
    op: Benchmark(
        WORKLOADS,
        numpy={numpy: timed(getattr(np, numpy))},
        torch=in_torch(torch),
        paddle=in_paddle(op),
        onnx=in_onnx(onnx) if onnx else {},
    )
    for op, (numpy, torch, onnx) in NAMES.items()
}
