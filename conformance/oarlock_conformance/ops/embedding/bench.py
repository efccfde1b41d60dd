"""Tokens of one short sentence, ids of a recommender, and a batch of tokens.

No id is padding, since only Paddle's operator could then be raced.
"""

from functools import partial

from numpy.random import Generator

from oarlock_conformance.bench.inputs import shape_text, small_values
from oarlock_conformance.bench.record import Args, Benchmark, MakeArgs

LOOKUPS = [([1, 11], [512, 128]), ([4096, 26], [1000000, 16]), ([8, 512], [30522, 768])]


def lookup(ids: list[int], table: list[int], rng: Generator, scale: int) -> Args:
    return {
        "ids": rng.integers(0, table[0], (ids[0] * scale, *ids[1:])),
        "weight": small_values(rng, table, "float32"),
    }


def workloads(*lookups: tuple[list[int], list[int]]) -> dict[str, MakeArgs]:
    return {
        f"{shape_text(ids)} in {shape_text(table)}": partial(lookup, ids, table)
        for ids, table in lookups
    }


BENCHMARK = Benchmark(
    workloads=workloads(*LOOKUPS),
    numpy={"take": lambda ids, weight: partial(weight.take, ids, 0)},
    torch={"embedding": lambda torch, ids, weight: partial(torch.embedding, weight, ids)},
    paddle=lambda paddle, ids, weight: partial(paddle._C_ops.embedding, ids, weight, -1, False),
    onnx={"Gather": lambda node, ids, weight: node("Gather", weight, ids)},
)
