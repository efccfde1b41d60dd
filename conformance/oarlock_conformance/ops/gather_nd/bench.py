"""Tuples that pick last tokens, single scores, boxes and whole feature vectors."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import shape_text, small_values
from oarlock_conformance.bench.record import Args, Benchmark, Call

PICKS = [
    (2, 2, [2, 11, 64]),
    (100000, 3, [8, 8400, 80]),
    (2400, 2, [8, 8400, 4]),
    (2400, 2, [8, 8400, 256]),
]


def pick(count: int, depth: int, shape: list[int], rng: Generator, scale: int) -> Args:
    index = rng.integers(0, shape[:depth], (count * scale, depth))
    return {"x": small_values(rng, shape, "float32"), "index": index}


def taking(x: Any, index: Any) -> Call:
    depth = index.shape[-1]
    rows = x.reshape(-1, *x.shape[depth:])
    return lambda: rows.take(np.ravel_multi_index(index.T, x.shape[:depth]), 0)


BENCHMARK = Benchmark(
    workloads={
        f"{count} tuples of {depth} in {shape_text(shape)}": partial(pick, count, depth, shape)
        for count, depth, shape in PICKS
    },
    numpy={"indexing": lambda x, index: lambda: x[tuple(index.T)], "idiom: take": taking},
    torch={"indexing": lambda torch, x, index: lambda: x[index.unbind(-1)]},
    paddle=lambda paddle, *args: partial(paddle._C_ops.gather_nd, *args),
    onnx={"GatherND": lambda node, *args: node("GatherND", *args)},
)
