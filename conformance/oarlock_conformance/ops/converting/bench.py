"""A shape, a mask that becomes weights, and activations to and from float16."""

from functools import partial

from oarlock_conformance.bench.record import Benchmark
from oarlock_conformance.bench.tensors import Drawn, workloads

ONNX_TYPES = {"float32": 1, "int32": 6, "float16": 10}
BENCHMARK = {
    "assign": Benchmark(
        workloads({"x": Drawn([4], "int64")}, {"x": Drawn([64, 16384])}),
        numpy={"copy": lambda x: x.copy},
        only_copies=True,
    ),
    "cast": Benchmark(
        workloads(
            {"x": Drawn([4], "int64"), "dtype": "int32"},
            {"x": Drawn([8, 256, 256], "bool"), "dtype": "float32"},
            {"x": Drawn([64, 16384]), "dtype": "float16"},
            {"x": Drawn([64, 16384], "float16"), "dtype": "float32"},
        ),
        numpy={"astype": lambda x, dtype: partial(x.astype, dtype)},
        torch={"to": lambda torch, x, dtype: partial(x.to, getattr(torch, dtype))},
        onnx={"Cast": lambda node, x, dtype: node("Cast", x, to=ONNX_TYPES[dtype])},
    ),
}
