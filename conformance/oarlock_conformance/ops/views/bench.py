"""Two columns of boxes, one head of a projection, and a transposed matrix."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import small_values
from oarlock_conformance.bench.record import Args, Benchmark, Call

VIEWS = {
    "[8400,4][:,1:3]": ([8400, 4], [2], [1], 1),
    "[512,768][:,64:128]": ([512, 768], [64], [1], 64),
    "[64,96,96], transposed": ([64, 96 * 96], [96, 96], [1, 96], 0),
}


def viewing(writes: bool, view: tuple[Any, ...], rng: Generator, scale: int) -> Args:
    (rows, width), sizes, strides, offset = view
    shape = [rows * scale, *sizes]
    value = {"value": small_values(rng, shape, "float32")} if writes else {}
    x = small_values(rng, [rows * scale, width], "float32")
    return {"x": x, **value, "shape": shape, "strides": [width, *strides], "offset": offset}


def view_of(x: Any, shape: list[int], strides: list[int], offset: int) -> Any:
    return np.ndarray(shape, x.dtype, x, offset * x.itemsize, [n * x.itemsize for n in strides])


def assigning(x: Any, value: Any, *view: Any) -> Call:
    def call() -> Any:
        view_of(result := x.copy(), *view)[...] = value
        return result

    return call


BENCHMARK = {
    "as_strided": Benchmark(
        {name: partial(viewing, False, view) for name, view in VIEWS.items()},
        numpy={"view, copy": lambda *args: lambda: view_of(*args).copy()},
        torch={"as_strided": lambda torch, x, *view: lambda: x.as_strided(*view).contiguous()},
    ),
    "strided_copy": Benchmark(
        {name: partial(viewing, True, view) for name, view in VIEWS.items()},
        numpy={"copy, assign": assigning},
        torch={"as_strided_scatter": lambda torch, x, *args: partial(x.as_strided_scatter, *args)},
    ),
}
