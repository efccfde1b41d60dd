"""A few experts of each token, the best candidates of a batch, and whole rows in another order."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import shape_text, small_values
from oarlock_conformance.bench.record import Args, Benchmark, Call

CHOICES = [([32, 64], 2), ([256, 32000], 50), ([2048, 512], 512)]  # x, and the indices in a row


def choosing(op: str, shape: list[int], count: int, rng: Generator, scale: int) -> Args:
    """No index comes twice in a row."""
    x = small_values(rng, [shape[0] * scale, shape[1]], "float32")
    index = (rng.permutation(shape[1])[:count] + rng.integers(0, shape[1], (len(x), 1))) % shape[1]
    value = {"value": small_values(rng, index.shape, "float32")} if op == "put" else {}
    return {"x": x, "index": index} | value | ({} if op == "sample" else {"axis": 1})


def workloads(op: str) -> dict[str, Any]:
    return {
        f"{count} a row of {shape_text(shape)}": partial(choosing, op, shape, count)
        for shape, count in CHOICES
    }


def putting(x: Any, index: Any, value: Any, axis: int) -> Call:
    def call() -> Any:
        np.put_along_axis(result := x.copy(), index, value, axis)
        return result

    return call


TAKING: dict[str, Any] = {
    "numpy": {
        "take_along_axis": lambda x, index, axis=1: partial(np.take_along_axis, x, index, axis)
    },
    "torch": {"gather": lambda torch, x, index, axis=1: partial(x.gather, axis, index)},
    "onnx": {
        "GatherElements": lambda node, x, index, axis=1: node("GatherElements", x, index, axis=axis)
    },
}
BENCHMARK = {
    "take_along_axis": Benchmark(
        workloads("take"),
        paddle=lambda paddle, *args: partial(paddle._C_ops.take_along_axis, *args),
        **TAKING,
    ),
    "index_sample": Benchmark(
        workloads("sample"),
        paddle=lambda paddle, *args: partial(paddle._C_ops.index_sample, *args),
        **TAKING,
    ),
    "put_along_axis": Benchmark(
        workloads("put"),
        numpy={"copy, put_along_axis": putting},
        torch={
            "scatter": lambda torch, x, index, value, axis: partial(x.scatter, axis, index, value)
        },
        paddle=lambda paddle, *args: partial(paddle._C_ops.put_along_axis, *args, "assign", True),
    ),
}
