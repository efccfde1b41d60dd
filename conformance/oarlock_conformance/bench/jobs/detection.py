"""After a detector: the boxes whose best class passes a limit, with that score and that class."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.record import Args, Benchmark, chain_of, timed

SIZES = [(300, 80), (8400, 80), (67200, 80), (25200, 20)]
KEPT = 0.01  # of the boxes


def detected(boxes: int, classes: int, rng: Generator, scale: int) -> Args:
    return {
        "scores": rng.random((boxes * scale, classes), "float32"),
        "boxes": rng.random((boxes * scale, 4), "float32"),
        "limit": np.array((1 - KEPT) ** (1 / classes), "float32"),
    }


def select(ops: Any, scores: Any, boxes: Any, limit: Any) -> Any:
    best = ops.max(scores, 1)
    kept = ops.nonzero(ops.greater_than(best, limit))
    return [
        ops.gather(boxes, kept),
        ops.gather(best, kept),
        ops.argmax(ops.gather(scores, kept), 1),
    ]


def by_max(scores: Any, boxes: Any, limit: Any) -> Any:
    best = scores.max(1)
    (kept,) = (best > limit).nonzero()
    return [boxes.take(kept, 0), best.take(kept), scores.take(kept, 0).argmax(1)]


def by_item(scores: Any, boxes: Any, limit: Any) -> Any:
    """NumPy reduces short rows slowly, so only those with a score above the limit are."""
    kept = np.unique(np.flatnonzero(scores > limit) // scores.shape[1])
    own = scores.take(kept, 0)
    return [boxes.take(kept, 0), own.max(1), own.argmax(1)]


def with_torch(torch: Any, scores: Any, boxes: Any, limit: Any) -> Any:
    best = scores.amax(1)
    kept = (best > limit).nonzero()[:, 0]
    return [boxes.index_select(0, kept), best[kept], scores.index_select(0, kept).argmax(1)]


BENCHMARK = Benchmark(
    workloads={"{} boxes, {} classes".format(*size): partial(detected, *size) for size in SIZES},
    numpy={"idiom": timed(by_max), "idiom: by item": timed(by_item)},
    torch={"idiom": timed(with_torch)},
    chain=chain_of(select, "max greater_than nonzero gather argmax"),
)
