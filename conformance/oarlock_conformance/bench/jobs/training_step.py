"""A sparse training step: bags of ids are looked up and summed, and the table gets its gradient."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import shape_text, small_values
from oarlock_conformance.bench.record import Args, Benchmark, Call, chain_of, timed

SIZES = [(64, 6, [500, 8]), (2048, 26, [30000, 64]), (20000, 20, [100000, 16])]


def batch(bags: int, length: int, table: list[int], rng: Generator, scale: int) -> Args:
    return {
        "ids": rng.integers(0, table[0], (bags * scale, length)),
        "table": small_values(rng, table, "float32"),
        "targets": small_values(rng, [bags * scale, table[1]], "float32"),
    }


def step(ops: Any, ids: Any, table: Any, targets: Any) -> Any:
    """Neither the rows nor their gradients are written out: the second are a broadcast view."""
    bags = ids.reshape(-1, 1), [np.arange(0, ids.size + 1, ids.shape[1])]
    error = ops.fused_embedding_seq_pool(bags, table) - targets
    by_id = np.broadcast_to(error[:, None], (*ids.shape, table.shape[1]))
    return ops.embedding_grad(ids, table, by_id)


def with_numpy(ids: Any, table: Any, targets: Any) -> Any:
    error = table.take(ids.T, 0).sum(0) - targets
    np.add.at(gradient := np.zeros_like(table), ids, error[:, None])
    return gradient


def by_backward(torch: Any, ids: Any, table: Any, targets: Any) -> Call:
    weight = table.detach().requires_grad_()

    def call() -> Any:
        sums = torch.nn.functional.embedding_bag(ids, weight, mode="sum")
        return torch.autograd.grad(sums, weight, sums.detach() - targets)[0]

    return call


def by_column(torch: Any, ids: Any, table: Any, targets: Any) -> Any:
    error = torch.nn.functional.embedding_bag(ids, table, mode="sum") - targets
    gradient = torch.zeros_like(table)
    for column in ids.T.contiguous():
        gradient.index_add_(0, column, error)
    return gradient


BENCHMARK = Benchmark(
    workloads={
        f"{bags} bags of {length} in {shape_text(table)}": partial(batch, bags, length, table)
        for bags, length, table in SIZES
    },
    numpy={"idiom": timed(with_numpy)},
    torch={"embedding_bag": by_backward, "idiom: by column": timed(by_column)},
    chain=chain_of(step, "fused_embedding_seq_pool embedding_grad"),
)
