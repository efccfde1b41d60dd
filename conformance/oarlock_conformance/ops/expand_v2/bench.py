"""Broadcasts along one axis: of single items, of short rows and of thick blocks."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import shape_text, small_values
from oarlock_conformance.bench.record import Args, Benchmark, Call

BROADCASTS = [
    ([4, 1, 16], [4, 8, 16], "float32"),
    ([1785, 1], [1785, 128], "float32"),
    ([262144, 1], [262144, 3], "float32"),
    ([1, 4], [262144, 4], "float32"),
    ([32, 807, 1], [32, 807, 807], "float32"),
    ([8, 1, 1, 2048], [8, 1, 2048, 2048], "bool"),
    ([1, 8, 1, 2048, 128], [1, 8, 4, 2048, 128], "float16"),
]


def broadcast(small: list[int], large: list[int], dtype: str, rng: Generator, scale: int) -> Args:
    batch = small[0] * scale if small[0] == large[0] else 1
    x = small_values(rng, [batch, *small[1:]], dtype)
    return {"x": x, "shape": [large[0] * scale, *large[1:]]}


def broadcast_axis(small: Any, large: Any) -> int:
    """The one axis that a workload broadcasts."""
    (axis,) = [axis for axis, (a, b) in enumerate(zip(small, large)) if a != b]
    return axis


def repeating(x: Any, shape: list[int]) -> Call:
    axis = broadcast_axis(x.shape, shape)
    return partial(x.repeat, shape[axis], axis)


def assigning(x: Any, shape: list[int]) -> Call:
    def assign() -> Any:
        out = np.empty(shape, x.dtype)
        out[...] = x
        return out

    return assign


BENCHMARK = Benchmark(
    workloads={
        f"{dtype} {shape_text(small)} to {shape_text(large)}": partial(
            broadcast, small, large, dtype
        )
        for small, large, dtype in BROADCASTS
    },
    numpy={"repeat": repeating, "idiom: assign": assigning},
    torch={"expand": lambda torch, *args: partial(torch.expand_copy, *args)},
    paddle=lambda paddle, *args: partial(paddle._C_ops.expand, *args),
    onnx={"Expand": lambda node, *args: node("Expand", *args)},
    position=4,
)
