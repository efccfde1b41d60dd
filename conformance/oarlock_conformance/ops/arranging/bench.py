"""A detector's grids, a mask for each head, mirrored images, and query, key and value."""

from functools import partial
from typing import Any

import numpy as np

from oarlock_conformance.bench.record import Benchmark
from oarlock_conformance.bench.tensors import Drawn, in_paddle, in_torch, workloads


def vectors(*sizes: int) -> dict[str, Any]:
    return {"xs": [Drawn([size], is_batch=not axis) for axis, size in enumerate(sizes)]}


BENCHMARK = {
    "meshgrid": Benchmark(
        workloads(vectors(20, 20), vectors(1024, 1024)),
        numpy={"meshgrid": lambda xs: lambda: list(np.meshgrid(*xs, indexing="ij"))},
        torch={
            "meshgrid": lambda torch, xs: (
                lambda: [each.contiguous() for each in torch.meshgrid(*xs, indexing="ij")]
            )
        },
        paddle=in_paddle("meshgrid"),
    ),
    "expand_as": Benchmark(
        workloads(
            {"x": Drawn([4, 1]), "y": Drawn([4, 16])},
            {"x": Drawn([8, 1, 1, 256]), "y": Drawn([8, 12, 64, 256], "bool")},
        ),
        numpy={"broadcast_to": lambda x, y: lambda: np.broadcast_to(x, y.shape).copy()},
        torch={"expand_as": lambda torch, x, y: lambda: x.expand_as(y).contiguous()},
    ),
    "flip": Benchmark(
        workloads(
            {"x": Drawn([8, 4]), "axis": [1]},
            {"x": Drawn([64, 32, 256]), "axis": [0]},
            {"x": Drawn([8, 3, 224, 224]), "axis": [3]},
        ),
        numpy={"flip": lambda x, axis: lambda: np.flip(x, axis).copy()},
        torch=in_torch("flip"),
    ),
    "unstack": Benchmark(
        workloads({"x": Drawn([100, 4]), "axis": 1}, {"x": Drawn([8, 197, 3, 768]), "axis": 2}),
        numpy={"idiom": lambda x, axis: lambda: [each.copy() for each in np.moveaxis(x, axis, 0)]},
        torch={"unbind_copy": lambda torch, x, axis: lambda: list(torch.unbind_copy(x, axis))},
        paddle=lambda paddle, x, axis: partial(paddle._C_ops.unstack, x, axis, x.shape[axis]),
    ),
}
