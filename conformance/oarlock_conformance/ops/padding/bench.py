"""A short sequence, and feature maps before a convolution."""

from functools import partial
from typing import Any

import numpy as np

from oarlock_conformance.bench.record import Benchmark, Call
from oarlock_conformance.bench.tensors import Drawn, in_paddle, workloads


def pairs(paddings: list[int]) -> list[tuple[int, int]]:
    return list(zip(paddings[::2], paddings[1::2]))


def spatially(x: Any, paddings: list[int], mode: Any) -> Call:
    return partial(np.pad, x, [(0, 0), (0, 0), *pairs(paddings)[::-1]], mode)


BENCHMARK = {
    "pad": Benchmark(
        workloads(
            {"x": Drawn([2, 30]), "paddings": [0, 0, 0, 2]},
            {"x": Drawn([8, 56, 56, 96]), "paddings": [0, 0, 0, 7, 0, 7, 0, 0]},
        ),
        numpy={"pad": lambda x, paddings: partial(np.pad, x, pairs(paddings))},
        torch={
            "pad": lambda torch, x, paddings: partial(
                torch.constant_pad_nd,
                x,
                [width for pair in pairs(paddings)[::-1] for width in pair],
            )
        },
        paddle=in_paddle("pad", 0.0),
        onnx={"Pad": lambda node, x, paddings: node("Pad", x, paddings[::2] + paddings[1::2])},
    ),
    "pad3d": Benchmark(
        workloads(
            {"x": Drawn([1, 32, 1, 28, 28]), "paddings": [0, 1, 0, 1, 0, 0], "mode": "constant"},
            {"x": Drawn([4, 64, 1, 128, 128]), "paddings": [1, 1, 1, 1, 0, 0], "mode": "reflect"},
        ),
        numpy={"pad": spatially},
        torch={"pad": lambda torch, *args: partial(torch.nn.functional.pad, *args)},
        paddle=in_paddle("pad3d", 0.0, "NCDHW"),
    ),
}
