"""A feature pyramid's levels, and an image of another size."""

from functools import partial
from typing import Any

import numpy as np

from oarlock_conformance.bench.record import Benchmark, Call
from oarlock_conformance.bench.tensors import Drawn, workloads


def taking(x: Any, size: list[int]) -> Call:
    rows, columns = (
        (np.arange(new, dtype="float32") * np.float32(old / new)).astype(int)
        for old, new in zip(x.shape[2:], size)
    )
    return lambda: x.take(columns, 3).take(rows, 2)


BENCHMARK = Benchmark(
    workloads(
        {"x": Drawn([1, 24, 10, 10]), "size": [20, 20]},
        {"x": Drawn([1, 256, 40, 40]), "size": [80, 80]},
        {"x": Drawn([4, 3, 480, 640]), "size": [384, 512]},
    ),
    numpy={"idiom: take": taking},
    torch={"interpolate": lambda torch, *args: partial(torch.nn.functional.interpolate, *args)},
    paddle=lambda paddle, x, size: partial(
        paddle._C_ops.nearest_interp,
        x,
        None,
        None,
        None,
        "NCHW",
        -1,
        *size,
        [],
        "nearest",
        False,
        0,
    ),
)
