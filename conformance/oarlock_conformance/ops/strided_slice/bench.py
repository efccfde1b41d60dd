"""Every other item of a rotary embedding, of an image, and of a map of 96 channels."""

from functools import partial
from typing import Any

from oarlock_conformance.bench.record import Benchmark, Call, Node
from oarlock_conformance.bench.reshaping import workload
from oarlock_conformance.bench.slicing import key_for


def with_numpy(x: Any, *slicing: Any) -> Call:
    key = key_for(*slicing)
    return lambda: x[key].copy()


def with_torch(torch: Any, x: Any, *slicing: Any) -> Call:
    key = key_for(*slicing)
    return lambda: x[key].contiguous()


def with_paddle(paddle: Any, x: Any, axes: Any, starts: Any, ends: Any, strides: Any) -> Call:
    """The graph's operator runs the copying kernel, where `_C_ops` gives a view."""
    attrs = "axes", axes, "starts", starts, "ends", ends, "strides", strides
    flags = "infer_flags", [1] * len(axes)
    return partial(paddle._legacy_C_ops.strided_slice, x, *[None] * 6, *attrs, *flags)


def in_onnx(node: Node, x: Any, axes: Any, starts: Any, ends: Any, strides: Any) -> Any:
    return node("Slice", x, starts, ends, axes, strides)


BENCHMARK = Benchmark(
    workloads=workload([1, 8, 64], axes=[2], starts=[1], ends=[64], strides=[2])
    | workload([1, 3, 640, 640], axes=[2, 3], starts=[0, 0], ends=[640, 640], strides=[2, 2])
    | workload([8, 56, 56, 96], axes=[1, 2], starts=[1, 0], ends=[56, 56], strides=[2, 2]),
    numpy={"subscript, copy": with_numpy},
    torch={"subscript, contiguous": with_torch},
    paddle=with_paddle,
    onnx={"Slice": in_onnx},
)
