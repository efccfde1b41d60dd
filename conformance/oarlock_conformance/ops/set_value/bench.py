"""A corner of a window mask, columns of a detector's boxes, and half of each head's features."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import small_values
from oarlock_conformance.bench.record import Args, Benchmark, Call, Node
from oarlock_conformance.bench.slicing import key_for

# The shapes of x and of the value, then axes, starts, ends and steps.
WRITES = {
    "[1,14,14,1], a corner": ([1, 14, 14, 1], [1], [1, 2], [7, 7], [11, 11], [1, 1]),
    "[8400,4], every other column": ([8400, 4], [8400, 2], [1], [0], [4], [2]),
    "[8,12,512,64], half of each row": ([8, 12, 512, 64], [8, 12, 512, 32], [3], [32], [64], [1]),
}


def write(row: Any, rng: Generator, scale: int) -> Args:
    sizes, value_sizes, *slicing = row
    batch = value_sizes[0] * scale if len(value_sizes) == len(sizes) else value_sizes[0]
    return {
        "x": small_values(rng, [sizes[0] * scale, *sizes[1:]], "float32"),
        "value": small_values(rng, [batch, *value_sizes[1:]], "float32") + 4,
        **dict(zip(["axes", "starts", "ends", "steps"], slicing)),
    }


def assigning(copy: Call, value: Any, *slicing: Any) -> Call:
    key = key_for(*slicing)

    def assign() -> Any:
        result = copy()
        result[key] = value
        return result

    return assign


def with_paddle(paddle: Any, x: Any, value: Any, axes: Any, *bounds: Any) -> Call:
    return partial(paddle._C_ops.set_value_with_tensor, x, value, *bounds, axes, [], [])


def in_onnx(node: Node, x: Any, value: Any, axes: Any, *bounds: Any) -> Any:
    """ONNX has no such operator. Each of these beats the ScatterND that converters write."""
    key = key_for(axes, *bounds)
    if value.size == 1:
        written = np.zeros(x.shape, bool)
        written[key] = True
        return node("Where", written, value, x)
    (axis,), (start,), (end,), (step,) = axes, *bounds
    if step == 1 and end == x.shape[axis]:
        return node("Concat", node("Slice", x, [0], [start], axes), value, axis=axis)
    places = np.broadcast_to(np.indices(x.shape, sparse=True)[axis][key], value.shape)
    return node("ScatterElements", x, places, value, axis=axis)


def in_openvino(node: Node, x: Any, value: Any, axes: Any, *bounds: Any) -> Any:
    shape = x[key_for(axes, *bounds)].shape
    update = value if value.shape == shape else node("Broadcast", value, shape, mode="numpy")
    return node("SliceScatter", x, update, *bounds, axes)


BENCHMARK = Benchmark(
    workloads={name: partial(write, row) for name, row in WRITES.items()},
    numpy={"copy, assign": lambda x, *args: assigning(x.copy, *args)},
    torch={"clone, assign": lambda torch, x, *args: assigning(x.clone, *args)},
    paddle=with_paddle,
    onnx={"idiom": in_onnx},
    openvino={"SliceScatter": in_openvino},
)
