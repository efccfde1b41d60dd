"""A shape, a mask that becomes weights, and activations to and from other dtypes."""

from functools import partial
from typing import Any

import numpy as np

from oarlock_conformance.bench.record import Benchmark, Node
from oarlock_conformance.bench.tensors import Drawn, workloads
from oarlock_conformance.worker.wire import dtype_named

OTHERS = "float16", "bfloat16", "int64", "uint8"
ONNX_TYPES = {"float32": 1, "uint8": 2, "int32": 6, "int64": 7, "float16": 10}


def in_graph(is_onnx: bool, node: Node, x: Any, dtype: str) -> Any:
    if "bfloat16" in (x.dtype.name, dtype):
        raise NotImplementedError("its Python interface has no bfloat16")
    if is_onnx:
        return node("Cast", x, to=ONNX_TYPES[dtype])
    return node("Convert", x, destination_type=f"{dtype[0]}{8 * np.dtype(dtype).itemsize}")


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
            *({"x": Drawn([64, 16384]), "dtype": dtype} for dtype in OTHERS),
            *({"x": Drawn([64, 16384], dtype), "dtype": "float32"} for dtype in OTHERS),
        ),
        numpy={"astype": lambda x, dtype: partial(x.astype, dtype_named(dtype))},
        torch={"to": lambda torch, x, dtype: partial(x.to, getattr(torch, dtype))},
        onnx={"Cast": partial(in_graph, True)},
        openvino={"Convert": partial(in_graph, False)},
    ),
}
