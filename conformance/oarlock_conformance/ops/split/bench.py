"""Cuts of a shape, of boxes, of a projection in three and of a feature map."""

from functools import partial
from typing import Any

from numpy.random import Generator

from oarlock_conformance.bench.inputs import shape_text, small_values
from oarlock_conformance.bench.record import Args, Benchmark, Call, Node
from oarlock_conformance.bench.slicing import cut_along

CUTS: list[tuple[list[int], Any, int]] = [
    ([4], 4, 0),
    ([8400, 4], 4, 1),
    ([8, 197, 2304], 3, 2),
    ([8, 116, 28, 28], [58, 58], 1),
]


def cut(shape: list[int], num_or_sections: Any, axis: int, rng: Generator, scale: int) -> Args:
    x = small_values(rng, [shape[0] * scale, *shape[1:]], "float32")
    return {"x": x, "num_or_sections": num_or_sections, "axis": axis}


def sizes_of(x: Any, num_or_sections: Any, axis: int) -> list[int]:
    if isinstance(num_or_sections, list):
        return num_or_sections
    return [x.shape[axis] // num_or_sections for _ in range(num_or_sections)]


def slicing(x: Any, num_or_sections: Any, axis: int) -> Call:
    cuts = cut_along(axis, sizes_of(x, num_or_sections, axis))
    return lambda: [x[piece].copy() for piece in cuts]


def in_torch(torch: Any, x: Any, num_or_sections: Any, axis: int) -> Call:
    return partial(torch.split_with_sizes_copy, x, sizes_of(x, num_or_sections, axis), axis)


def in_paddle(paddle: Any, x: Any, num_or_sections: Any, axis: int) -> Call:
    ops = paddle._C_ops
    operator = ops.split if isinstance(num_or_sections, list) else ops.split_with_num
    return lambda: [piece.contiguous() for piece in operator(x, num_or_sections, axis)]


def in_onnx(node: Node, x: Any, num_or_sections: Any, axis: int) -> Any:
    sizes = sizes_of(x, num_or_sections, axis)
    return node("Split", x, sizes, axis=axis, outputs=len(sizes))


def in_openvino(node: Node, x: Any, num_or_sections: Any, axis: int) -> Any:
    sizes = sizes_of(x, num_or_sections, axis)
    return node("VariadicSplit", x, axis, sizes, outputs=len(sizes))


BENCHMARK = Benchmark(
    workloads={
        f"{shape_text(shape)} into {pieces}, axis {axis}": partial(cut, shape, pieces, axis)
        for shape, pieces, axis in CUTS
    },
    numpy={"idiom: slices": slicing},
    torch={"split": in_torch},
    paddle=in_paddle,
    onnx={"Split": in_onnx},
    openvino={"VariadicSplit": in_openvino},
)
