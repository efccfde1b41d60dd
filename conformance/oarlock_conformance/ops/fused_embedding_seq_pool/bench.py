"""Bags of a few ids, and of many, from a small table and from a large one."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import shape_text, small_values
from oarlock_conformance.bench.record import Args, Benchmark, Call


def bags(count: int, length: int, table: list[int], rng: Generator, scale: int) -> Args:
    offsets = np.append(0, rng.integers(1, 2 * length, count * scale).cumsum())
    ids = rng.integers(0, table[0], (offsets[-1], 1))
    return {"ids": (ids, (offsets,)), "weight": small_values(rng, table, "float32")}


def by_reduceat(ids: Any, weight: Any) -> Call:
    flat, starts = ids[0][:, 0], ids[1][0][:-1]
    return lambda: np.add.reduceat(weight.take(flat, 0), starts)


def by_embedding_bag(torch: Any, ids: Any, weight: Any) -> Call:
    flat, starts = ids[0][:, 0], ids[1][0][:-1]
    return lambda: torch.embedding_bag(weight, flat, starts)[0]


BENCHMARK = Benchmark(
    workloads={
        f"{count} bags of {length} in {shape_text(table)}": partial(bags, count, length, table)
        for count, length, table in [
            (16, 5, [1000, 16]),
            (2048, 50, [100000, 64]),
            (4096, 26, [1000000, 16]),
        ]
    },
    numpy={"take, reduceat": by_reduceat},
    torch={"embedding_bag": by_embedding_bag},
)
