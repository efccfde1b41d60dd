"""Counts of label pairs, messages to a graph's nodes, and points into a grid."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import shape_text, small_values
from oarlock_conformance.bench.record import Args, Benchmark, Call


def adding(count: int, shape: list[int], depth: int, rng: Generator, scale: int) -> Args:
    return {
        "x": small_values(rng, shape, "float32"),
        "index": rng.integers(0, shape[:depth], (count * scale, depth)),
        "updates": small_values(rng, [count * scale, *shape[depth:]], "float32"),
    }


def by_add_at(x: Any, index: Any, updates: Any) -> Call:
    def call() -> Any:
        np.add.at(result := x.copy(), tuple(index.T), updates)
        return result

    return call


BENCHMARK = Benchmark(
    workloads={
        f"{count} into {shape_text(shape)}": partial(adding, count, shape, depth)
        for count, shape, depth in [
            (512, [21, 21], 2),
            (50000, [10000, 64], 1),
            (30000, [100, 100, 16, 8], 3),
        ]
    },
    numpy={"add.at": by_add_at},
    torch={"index_put": lambda torch, x, index, rows: partial(x.index_put, [*index.T], rows, True)},
    paddle=lambda paddle, *args: partial(paddle._C_ops.scatter_nd_add, *args),
)
