"""A step of each sequence into a cache, and a mask that fills scores."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import shape_text, small_values
from oarlock_conformance.bench.record import Args, Benchmark, Call


def step(rng: Generator, scale: int) -> Args:
    batch = 8 * scale
    return {
        "x": small_values(rng, [batch, 64, 128], "float32"),
        "indices": [np.arange(batch), rng.integers(0, 64, batch)],
        "value": small_values(rng, [batch, 128], "float32"),
    }


def masked(shape: list[int], rng: Generator, scale: int) -> Args:
    x = small_values(rng, [shape[0] * scale, *shape[1:]], "float32")
    return {"x": x, "indices": [rng.random(x.shape) < 0.3], "value": np.array([-1], "float32")}


def assigning(x: Any, indices: Any, value: Any) -> Call:
    def call() -> Any:
        result = x.copy()
        result[tuple(indices)] = value
        return result

    return call


BENCHMARK = Benchmark(
    workloads={"8 steps into [8,64,128]": step}
    | {
        f"mask of {shape_text(shape)}": partial(masked, shape)
        for shape in ([4, 100], [8, 12, 128, 128])
    },
    numpy={"copy, assign": assigning},
    torch={"index_put": lambda torch, x, *args: partial(x.index_put, *args)},
    paddle=lambda paddle, *args: partial(paddle._C_ops.index_put, *args, False),
)
