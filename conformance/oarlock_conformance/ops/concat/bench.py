"""Joins of many scalars, of columns, of feature maps, and of a cache with one more step."""

from functools import partial

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import small_values
from oarlock_conformance.bench.record import Args, Benchmark, timed

JOINS = {
    "191 x [1]": ([[1]] * 191, 0),
    "4 x [65536,1], axis 1": ([[65536, 1]] * 4, 1),
    "4 x [8,256,14,14], axis 0": ([[8, 256, 14, 14]] * 4, 0),
    "[40,8,128,64] + [40,8,1,64], axis 2": ([[40, 8, 128, 64], [40, 8, 1, 64]], 2),
}


def join(shapes: list[list[int]], axis: int, rng: Generator, scale: int) -> Args:
    xs = [small_values(rng, [shape[0] * scale, *shape[1:]], "float32") for shape in shapes]
    return {"xs": xs, "axis": axis}


BENCHMARK = Benchmark(
    workloads={name: partial(join, *sizes) for name, sizes in JOINS.items()},
    numpy={"concatenate": timed(np.concatenate)},
    torch={"cat": lambda torch, *args: partial(torch.cat, *args)},
    paddle=lambda paddle, *args: partial(paddle._C_ops.concat, *args),
    onnx={"Concat": lambda node, xs, axis: node("Concat", *xs, axis=axis)},
    position=6,
)
