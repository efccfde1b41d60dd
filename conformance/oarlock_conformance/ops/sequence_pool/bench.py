"""Embeddings of a query, of titles and of documents, and wide states. No sequence is empty."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench import ragged
from oarlock_conformance.bench.record import Args, Benchmark, Call, Node, timed

SIZES = [
    (ragged.QUERY, 16, "SUM"),
    (ragged.SENTENCES, 768, "MAX"),
    (ragged.DOCUMENTS, 64, "SUM"),
    (ragged.TITLES, 16, "AVERAGE"),
]


def batch(texts: ragged.Texts, width: int, pool_type: str, rng: Generator, scale: int) -> Args:
    return {"x": texts.rows([width], "float32", rng, scale), "pool_type": pool_type}


def with_reduceat(fold: np.ufunc, rows: Any, offsets: Any) -> Any:
    return fold.reduceat(rows, offsets[:-1])


def by_sequence(fold: np.ufunc, rows: Any, offsets: Any) -> Any:
    out, bounds = np.empty((len(offsets) - 1, *rows.shape[1:]), rows.dtype), offsets.tolist()
    for target, start, end in zip(out, bounds, bounds[1:]):
        fold.reduce(rows[start:end], 0, None, target)
    return out


def by_position(fold: np.ufunc, rows: Any, offsets: Any, table: Any = None) -> Any:
    """The longest sequences come first, so those that reach a position are a slice.

    With a `table`, the rows are its ids, and are looked up as they are needed.
    """

    def rows_at(places: Any) -> Any:
        return rows.take(places, 0) if table is None else table.take(rows.take(places, 0), 0)

    shortfalls = offsets[:-1] - offsets[1:]
    order = shortfalls.argsort()
    starts, shortfalls = offsets[order], shortfalls[order]
    totals = rows_at(starts)
    for at, count in enumerate(shortfalls.searchsorted(-np.arange(1, -shortfalls[0])).tolist(), 1):
        fold(totals[:count], rows_at(starts[:count] + at), out=totals[:count])
    out = np.empty_like(totals)
    out[order] = totals
    return out


def with_numpy(x: Any, pool_type: str, way: Callable[..., Any]) -> Any:
    rows, (offsets,) = x
    out = way(np.maximum if pool_type == "MAX" else np.add, rows, offsets)
    if pool_type == "AVERAGE":
        out /= np.diff(offsets).astype(rows.dtype)[:, None]
    return out


def with_torch(torch: Any, x: Any, pool_type: str) -> Call:
    """A bag of embeddings over the rows themselves is faster than `segment_reduce`."""
    rows, (offsets,) = x
    mode = {"SUM": "sum", "AVERAGE": "mean", "MAX": "max"}[pool_type]
    bag = torch.nn.functional.embedding_bag
    return partial(bag, torch.arange(len(rows)), rows, offsets[:-1], mode=mode)


def with_paddle(paddle: Any, x: Any, pool_type: str) -> Call:
    return lambda: paddle._legacy_C_ops.sequence_pool(x, "pooltype", pool_type, "is_test", True)[0]


def in_openvino(node: Node, x: Any, pool_type: str) -> Any:
    rows, (offsets,) = x
    if pool_type == "MAX":
        segments = np.arange(len(offsets) - 1, dtype=np.int32).repeat(np.diff(offsets))
        return node("SegmentMax", rows, segments, fill_mode="zero")
    places, reduction = np.arange(len(rows)), {"SUM": "sum", "AVERAGE": "mean"}[pool_type]
    return node("EmbeddingBagOffsets", rows, places, offsets[:-1], reduction=reduction)


def allows(args: Args, expected: Any, actual: Any) -> bool:
    """The sums are exact, but a peer may multiply by a reciprocal where we divide."""
    return args["pool_type"] == "AVERAGE" and np.allclose(actual, expected, 2**-22, 0)


BENCHMARK = Benchmark(
    workloads={
        f"{texts} rows of {width}, {pool_type}": partial(batch, texts, width, pool_type)
        for texts, width, pool_type in SIZES
    },
    numpy={
        "reduceat": timed(with_numpy, way=with_reduceat),
        "idiom: by sequence": timed(with_numpy, way=by_sequence),
        "idiom: by position": timed(with_numpy, way=by_position),
    },
    torch={"embedding_bag": with_torch},
    paddle=with_paddle,
    openvino={"bag or segment": in_openvino},
    allows=allows,
)
