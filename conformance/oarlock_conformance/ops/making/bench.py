"""The constants, positions and labels of a forward pass."""

from functools import partial
from typing import Any

import numpy as np

from oarlock_conformance.bench.record import Benchmark, Call, timed
from oarlock_conformance.bench.tensors import Drawn, in_paddle, in_torch, workloads


def hot_rows(x: Any, classes: int) -> Call:
    def call() -> Any:
        result = np.zeros((x.size, classes), np.float32)
        result[np.arange(x.size), x] = 1
        return result

    return call


def filling(shape: list[int]) -> Any:
    return lambda rng, scale: {"shape": [shape[0] * scale, *shape[1:]], "value": 1.5}


def counting(count: int) -> Any:
    return lambda rng, scale: {"start": 0, "end": count * scale, "step": 1}


BENCHMARK = {
    "full": Benchmark(
        {"[1]": filling([1]), "[64,16384]": filling([64, 16384])},
        numpy={"full": timed(np.full, dtype=np.float32)},
        torch=in_torch("full"),
        paddle=lambda paddle, *args: partial(
            paddle._C_ops.full, *args, paddle.float32, paddle.CPUPlace()
        ),
    ),
    "full_like": Benchmark(
        workloads({"x": Drawn([1, 128]), "value": 1.5}, {"x": Drawn([64, 16384]), "value": 1.5}),
        numpy={"full_like": timed(np.full_like)},
        torch=in_torch("full_like"),
    ),
    "arange": Benchmark(
        {"128": counting(128), "1048576": counting(2**20)},
        numpy={"arange": timed(np.arange)},
        torch=in_torch("arange"),
    ),
    "one_hot": Benchmark(
        workloads(*({"x": Drawn([count], "int64"), "num_classes": 1000} for count in (8, 4096))),
        numpy={"idiom": hot_rows},
        paddle=in_paddle("one_hot"),
    ),
    "numel": Benchmark(
        workloads({"x": Drawn([8, 128])}),
        numpy={"idiom": lambda x: lambda: np.array(x.size)},
        paddle=in_paddle("numel"),
    ),
}
