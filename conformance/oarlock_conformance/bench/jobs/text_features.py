"""The chain of five that turns text into features.

It erases stop tokens, lists the n-grams, hashes them, looks them up, and sums them by sequence.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench import ragged
from oarlock_conformance.bench.inputs import small_values
from oarlock_conformance.bench.record import Args, Benchmark, Call, timed
from oarlock_conformance.ops.hash import bench as hashing
from oarlock_conformance.ops.sequence_enumerate import bench as sequence_enumerate
from oarlock_conformance.ops.sequence_erase import bench as sequence_erase
from oarlock_conformance.ops.sequence_pool import bench as sequence_pool

STEPS = "sequence_erase", "sequence_enumerate", "hash", "embedding", "sequence_pool"
SIZES = [(ragged.QUERY, 2), (ragged.SENTENCES, 2), (ragged.DOCUMENTS, 3), (ragged.TITLES, 3)]
HASHES, WIDTH = 2, 16


def text(texts: ragged.Texts, window: int, rng: Generator, scale: int) -> Args:
    """Each sequence starts with a token that stays, since the idioms pool no empty one."""
    args = sequence_erase.text(texts, rng, scale)
    ids, (offsets,) = args["x"]
    ids[offsets[:-1]] = ragged.VOCABULARY
    table = small_values(rng, (hashing.BUCKETS, WIDTH), "float32")
    return args | {"window": window, "table": table}


def features(ops: Any, x: Any, tokens: list[int], window: int, table: Any) -> Any:
    """From any set of the five operators."""
    grams = ops.sequence_enumerate(ops.sequence_erase(x, tokens), window, 0)
    buckets, lod = ops.hash(grams, HASHES, len(table))
    return ops.sequence_pool((ops.embedding(buckets, table), lod), "SUM")


def with_numpy(x: Any, tokens: list[int], window: int, table: Any, way: Callable[..., Any]) -> Any:
    kept = sequence_erase.with_numpy(x, tokens)
    grams = sequence_enumerate.with_numpy(kept, window, 0, by_column=True)
    buckets, (offsets,) = hashing.with_numpy(grams, HASHES, len(table)), kept[1]
    if way is sequence_pool.by_position:  # which never holds all the embeddings
        return way(np.add, buckets, offsets, table)
    return way(np.add, table.take(buckets, 0), offsets)


def with_paddle(paddle: Any, x: Any, tokens: list[int], window: int, table: Any) -> Call | None:
    ops, embedding, count = paddle._legacy_C_ops, paddle._C_ops.embedding, len(table)

    def call() -> Any:
        kept = ops.sequence_erase(x, "tokens", tokens)
        grams = ops.sequence_enumerate(kept, "win_size", window, "pad_value", 0)
        rows = embedding(ops.hash(grams, "num_hash", HASHES, "mod_by", count), table, -1, False)
        return ops.sequence_pool(rows, "pooltype", "SUM", "is_test", True)[0]

    return call if hasattr(ops, "sequence_erase") else None


BENCHMARK = Benchmark(
    workloads={f"{texts} ids, {n}-grams": partial(text, texts, n) for texts, n in SIZES},
    numpy={
        "idiom": timed(with_numpy, way=sequence_pool.with_reduceat),
        "idiom: by sequence": timed(with_numpy, way=sequence_pool.by_sequence),
        "idiom: by position": timed(with_numpy, way=sequence_pool.by_position),
    },
    paddle=with_paddle,
    chain=lambda ops: partial(features, ops) if all(hasattr(ops, op) for op in STEPS) else None,
)
