"""A step's rows of a cache, boxes, and rows of a large thin table. No row is named twice."""

from functools import partial
from typing import Any

from numpy.random import Generator

from oarlock_conformance.bench.inputs import shape_text, small_values
from oarlock_conformance.bench.record import Args, Benchmark, Call


def rows(count: int, shape: list[int], rng: Generator, scale: int) -> Args:
    return {
        "x": small_values(rng, [shape[0] * scale, *shape[1:]], "float32"),
        "index": rng.permutation(shape[0] * scale)[: count * scale],
        "updates": small_values(rng, [count * scale, *shape[1:]], "float32"),
    }


def assigning(x: Any, index: Any, updates: Any) -> Call:
    def call() -> Any:
        result = x.copy()
        result[index] = updates
        return result

    return call


BENCHMARK = Benchmark(
    workloads={
        f"{count} into {shape_text(shape)}": partial(rows, count, shape)
        for count, shape in [(8, [64, 128]), (1000, [8400, 4]), (100000, [400000, 16])]
    },
    numpy={"copy, assign": assigning},
    torch={"index_copy": lambda torch, x, index, rows: partial(x.index_copy, 0, index, rows)},
    paddle=lambda paddle, *args: partial(paddle._C_ops.scatter, *args, True),
)
