"""A gate's experts, a vocabulary's best tokens, and a detector's scores."""

from functools import partial
from typing import Any

import numpy as np

from oarlock_conformance.bench.record import Benchmark, Call
from oarlock_conformance.bench.tensors import Drawn, in_paddle, in_torch, workloads


def by_partition(x: Any, k: int) -> Call:
    def call() -> Any:
        places = np.sort(np.argpartition(-x, k - 1)[..., :k])
        values = np.take_along_axis(x, places, -1)
        order = np.argsort(-values, kind="stable")
        return np.take_along_axis(values, order, -1), np.take_along_axis(places, order, -1)

    return call


def by_argsort(kind: Any, x: Any) -> Call:
    return lambda: (np.take_along_axis(x, places := np.argsort(x, kind=kind), -1), places)


BENCHMARK = {
    "topk": Benchmark(
        workloads(
            {"x": Drawn([32, 8]), "k": 2},
            {"x": Drawn([4096, 64]), "k": 2},
            {"x": Drawn([1, 672000]), "k": 300},
            {"x": Drawn([32, 32000]), "k": 50},
            {"x": Drawn([16384, 64]), "k": 2},
            {"x": Drawn([4096, 256]), "k": 8},
            {"x": Drawn([32, 50000]), "k": 50},
            {"x": Drawn([8, 672000]), "k": 300},
        ),
        numpy={"idiom: argpartition": by_partition},
        torch=in_torch("topk"),
        paddle=in_paddle("topk", -1, True, True),
        onnx={"TopK": lambda node, x, k: node("TopK", x, [k], outputs=2)},
    ),
    "argsort": Benchmark(
        workloads({"x": Drawn([1, 100])}, {"x": Drawn([256, 1000])}, {"x": Drawn([1, 262144])}),
        numpy={"stable": partial(by_argsort, "stable"), "argsort": partial(by_argsort, None)},
        torch=in_torch("sort"),
    ),
}
