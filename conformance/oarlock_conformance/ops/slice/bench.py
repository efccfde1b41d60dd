"""One size of a shape, the boxes of a detector's rows, and the keys of a fused projection."""

from functools import partial
from typing import Any

from oarlock_conformance.bench.record import Benchmark, Call, Node
from oarlock_conformance.bench.reshaping import workload
from oarlock_conformance.bench.slicing import key_for


def with_numpy(x: Any, axes: Any, starts: Any, ends: Any, decrease: Any) -> Call:
    key = key_for(axes, starts, ends, decrease=decrease)
    return lambda: x[key].copy()


def with_torch(torch: Any, x: Any, axes: Any, starts: Any, ends: Any, decrease: Any) -> Call:
    if decrease:
        return partial(torch.select_copy, x, *axes, *starts)
    return partial(torch.slice_copy, x, *axes, *starts, *ends)


def with_paddle(paddle: Any, x: Any, axes: Any, starts: Any, ends: Any, decrease: Any) -> Call:
    """The graph's operator runs the copying kernel, where `_C_ops` gives a view."""
    attrs = "axes", axes, "starts", starts, "ends", ends, "decrease_axis", decrease
    return partial(paddle._legacy_C_ops.slice, x, *[None] * 4, *attrs, "infer_flags", [1])


def in_onnx(node: Node, x: Any, axes: Any, starts: Any, ends: Any, decrease: Any) -> Any:
    if decrease:
        return node("Gather", x, starts[0], axis=axes[0])
    return node("Slice", x, starts, ends, axes)


def in_openvino(node: Node, x: Any, axes: Any, starts: Any, ends: Any, decrease: Any) -> Any:
    if decrease:
        return node("Gather", x, starts[0], axes[0])
    return node("Slice", x, starts, ends, [1], axes)


BENCHMARK = Benchmark(
    workloads=workload([4], axes=[0], starts=[1], ends=[2], decrease_axis=[0])
    | workload([8400, 85], axes=[1], starts=[0], ends=[4], decrease_axis=[])
    | workload([8, 197, 2304], axes=[2], starts=[768], ends=[1536], decrease_axis=[]),
    numpy={"subscript, copy": with_numpy},
    torch={"slice_copy": with_torch},
    paddle=with_paddle,
    onnx={"Slice": in_onnx},
    openvino={"Slice": in_openvino},
)
