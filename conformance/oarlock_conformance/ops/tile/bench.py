"""A scale for each corner of a box, thin rows of anchors, and queries for a batch."""

from functools import partial
from typing import Any

import numpy as np

from oarlock_conformance.bench.record import Benchmark, Call, timed
from oarlock_conformance.bench.reshaping import workload


def repeating(x: Any, repeat_times: list[int]) -> Call:
    """Each workload repeats one axis, and so whole blocks."""
    ((axis, times),) = [(axis, times) for axis, times in enumerate(repeat_times) if times > 1]
    blocks, shape = np.expand_dims(x, axis), np.multiply(x.shape, repeat_times).tolist()
    return lambda: blocks.repeat(times, axis).reshape(shape)


BENCHMARK = Benchmark(
    workloads=workload([2, 2], repeat_times=[1, 2])
    | workload([65536, 2], repeat_times=[1, 2])
    | workload([1, 900, 256], repeat_times=[8, 1, 1]),
    numpy={"tile": timed(np.tile), "idiom: repeat": repeating},
    torch={"repeat": lambda torch, x, repeats: partial(x.repeat, repeats)},
    paddle=lambda paddle, *args: partial(paddle._C_ops.tile, *args),
    onnx={"Tile": lambda node, *args: node("Tile", *args)},
)
