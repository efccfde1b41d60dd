"""Beam searches, from one short sentence to a large batch of long ones."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import shape_text
from oarlock_conformance.bench.record import Args, Benchmark, timed

SHAPES = [(32, 4, 4), (256, 8, 5), (256, 128, 10), (1024, 512, 16)]


def beams(steps: int, batch: int, width: int, dtype: str, rng: Generator, scale: int) -> Args:
    shape = steps, batch * scale, width
    return {
        "ids": rng.integers(0, 32000, shape, np.int32).astype(dtype),
        "parents": rng.integers(0, width, shape, np.int32).astype(dtype),
    }


def with_numpy(ids: Any, parents: Any, add_first: bool = False) -> Any:
    steps, batches, width = ids.shape
    columns = np.arange(batches * width)
    starts = columns - columns % width
    rows, links = ids.reshape(steps, -1), parents.reshape(steps, -1)
    links = links + starts if add_first else links
    out = np.empty_like(rows)
    for row, link, target in zip(rows[::-1], links[::-1], out[::-1]):
        row.take(columns, None, target, "clip")
        columns = link[columns] if add_first else link[columns] + starts
    return out.reshape(ids.shape)


def with_torch(torch: Any, ids: Any, parents: Any) -> Any:
    out, columns = torch.empty_like(ids), torch.arange(ids.shape[2]).expand(ids.shape[1:])
    for row, link, target in reversed([*zip(ids, parents, out)]):
        torch.gather(row, 1, columns, out=target)
        columns = link.gather(1, columns)
    return out


BENCHMARK = Benchmark(
    workloads={
        f"{dtype} {shape_text(shape)}": partial(beams, *shape, dtype)
        for dtype in ("int64", "int32")
        for shape in SHAPES
    },
    numpy={"idiom": timed(with_numpy), "idiom: flat parents": timed(with_numpy, add_first=True)},
    torch={"idiom": timed(with_torch)},
    paddle=lambda paddle, *args: partial(paddle._C_ops.gather_tree, *args),
    position=1,
)
