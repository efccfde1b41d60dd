"""The chain that turns text into features.

It erases stop tokens, lists the n-grams, hashes them, looks them up, and sums them by sequence.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench import ragged
from oarlock_conformance.bench.inputs import small_values
from oarlock_conformance.bench.record import Args, Benchmark, Call, chain_of, timed
from oarlock_conformance.ops.hash import bench as hashing
from oarlock_conformance.ops.sequence_enumerate import bench as sequence_enumerate
from oarlock_conformance.ops.sequence_erase import bench as sequence_erase
from oarlock_conformance.ops.sequence_pool import bench as sequence_pool

STEPS = "sequence_erase sequence_enumerate hash fused_embedding_seq_pool"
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
    grams = ops.sequence_enumerate(ops.sequence_erase(x, tokens), window, 0)
    return ops.fused_embedding_seq_pool(ops.hash(grams, HASHES, len(table)), table)


def buckets_of(x: Any, tokens: list[int], window: int, count: int) -> tuple[Any, Any]:
    """With NumPy, and with the offsets of their sequences."""
    kept = sequence_erase.with_numpy(x, tokens)
    grams = sequence_enumerate.with_numpy(kept, window, 0, by_column=True)
    return hashing.with_numpy(grams, HASHES, count), kept[1][0]


def with_numpy(x: Any, tokens: list[int], window: int, table: Any, way: Callable[..., Any]) -> Any:
    buckets, offsets = buckets_of(x, tokens, window, len(table))
    if way is sequence_pool.by_position:  # which never holds all the embeddings
        return way(np.add, buckets, offsets, table).reshape(-1, HASHES * WIDTH)
    return way(np.add, table.take(buckets, 0), offsets).reshape(-1, HASHES * WIDTH)


def with_torch(torch: Any, x: Any, tokens: list[int], window: int, table: Any) -> Any:
    """NumPy takes the first steps, and `embedding_bag` the look-up."""
    buckets, offsets = buckets_of((x[0].numpy(), [x[1][0].numpy()]), tokens, window, len(table))
    starts, columns = torch.from_numpy(offsets[:-1]), torch.from_numpy(buckets[..., 0].T.copy())
    return torch.cat([torch.embedding_bag(table, each, starts)[0] for each in columns], 1)


def with_paddle(paddle: Any, x: Any, tokens: list[int], window: int, table: Any) -> Call | None:
    """Its own fused operator cannot be called eagerly."""
    ops, embedding, count = paddle._legacy_C_ops, paddle._C_ops.embedding, len(table)

    def call() -> Any:
        kept = ops.sequence_erase(x, "tokens", tokens)
        grams = ops.sequence_enumerate(kept, "win_size", window, "pad_value", 0)
        rows = embedding(ops.hash(grams, "num_hash", HASHES, "mod_by", count), table, -1, False)
        return ops.sequence_pool(rows, "pooltype", "SUM", "is_test", True)[0].flatten(1)

    return call if hasattr(ops, "sequence_erase") else None


BENCHMARK = Benchmark(
    workloads={f"{texts} ids, {n}-grams": partial(text, texts, n) for texts, n in SIZES},
    numpy={
        "idiom": timed(with_numpy, way=sequence_pool.with_reduceat),
        "idiom: by sequence": timed(with_numpy, way=sequence_pool.by_sequence),
        "idiom: by position": timed(with_numpy, way=sequence_pool.by_position),
    },
    torch={"embedding_bag": timed(with_torch)},
    paddle=with_paddle,
    chain=chain_of(features, STEPS),
)
