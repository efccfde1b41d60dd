"""Stacks of sizes into a shape, of coordinates, of hidden states and of images."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import shape_text, small_values
from oarlock_conformance.bench.record import Args, Benchmark, Call, Node, timed

STACKS = [(4, [8400], 1), (12, [8, 197, 64], 2), (8, [3, 224, 224], 0)]


def sizes(rng: Generator, scale: int) -> Args:
    return {"xs": [small_values(rng, [], "int64") for _ in range(4 * scale)], "axis": 0}


def tensors(count: int, shape: list[int], axis: int, rng: Generator, scale: int) -> Args:
    xs = [small_values(rng, [shape[0] * scale, *shape[1:]], "float32") for _ in range(count)]
    return {"xs": xs, "axis": axis}


def joining(xs: list[Any], axis: int) -> Call:
    if axis == 0:
        return partial(np.array, xs)
    with_axis = (*[slice(None)] * axis, None)
    return lambda: np.concatenate([x[with_axis] for x in xs], axis)


def as_graph(node: Node, xs: list[Any], axis: int) -> Any:
    """Neither runtime has a Stack. Converters write this."""
    return node("Concat", *(node("Unsqueeze", x, [axis]) for x in xs), axis=axis)


BENCHMARK = Benchmark(
    workloads={"4 x int64 []": sizes}
    | {
        f"{count} x {shape_text(shape)}, axis {axis}": partial(tensors, count, shape, axis)
        for count, shape, axis in STACKS
    },
    numpy={"stack": timed(np.stack), "idiom: join": joining},
    torch={"stack": lambda torch, *args: partial(torch.stack, *args)},
    paddle=lambda paddle, *args: partial(paddle._C_ops.stack, *args),
    onnx={"Unsqueeze, Concat": as_graph},
    openvino={"Unsqueeze, Concat": as_graph},
)
