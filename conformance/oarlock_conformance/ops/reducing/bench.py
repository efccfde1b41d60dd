"""A classifier's scores, a recogniser's, and the classes of each pixel and of each box."""

from functools import partial
from typing import Any

from oarlock_conformance.bench.record import Benchmark
from oarlock_conformance.bench.tensors import Drawn, in_paddle, in_torch, workloads

SHAPES = [([1, 1000], 1), ([8, 40, 6625], 2), ([1, 19, 256, 256], 1), ([8400, 80], 1)]


def _place(op: str) -> Benchmark:
    return Benchmark(
        workloads(*({"x": Drawn(shape), "axis": axis} for shape, axis in SHAPES)),
        numpy={op: lambda x, axis: partial(getattr(x, op), axis)},
        torch=in_torch(op),
        onnx={op: lambda node, x, axis: node(f"Arg{op[3:].title()}", x, axis=axis, keepdims=0)},
    )


def _item(op: str, torch: str, *kind: Any) -> Benchmark:
    onnx = {op: lambda node, x, axis: node(f"Reduce{op.title()}", x, axes=axis, keepdims=0)}
    return Benchmark(
        workloads(*({"x": Drawn(shape, *kind), "axis": [axis]} for shape, axis in SHAPES)),
        numpy={op: lambda x, axis: partial(getattr(x, op), tuple(axis))},
        torch=in_torch(torch),
        paddle=in_paddle(op, False),
        onnx={} if kind else onnx,
    )


BENCHMARK = {
    "argmax": _place("argmax"),
    "argmin": _place("argmin"),
    "max": _item("max", "amax"),
    "min": _item("min", "amin"),
    "any": _item("any", "any", "bool", 0.0),
    "all": _item("all", "all", "bool", 1.0),
}
