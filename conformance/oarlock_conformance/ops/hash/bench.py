"""Bigrams and trigrams, into Paddle's default number of buckets."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.ragged import VOCABULARY, legacy_call
from oarlock_conformance.bench.record import Args, Benchmark, timed

SIZES = [(20, 2, 2), (2048, 2, 2), (400_000, 3, 4)]
BUCKETS = 100_000
BLOCK = 8192  # rows whose temporaries stay in the cache
P1, P2, P3, P4, P5 = np.array(
    [
        0x9E3779B185EBCA87,
        0xC2B2AE3D27D4EB4F,
        0x165667B19E3779F9,
        0x85EBCA77C2B2AE63,
        0x27D4EB2F165667C5,
    ],
    np.uint64,
)


def grams(rows: int, width: int, num_hash: int, rng: Generator, scale: int) -> Args:
    x = rng.integers(0, VOCABULARY, (rows * scale, width))
    return {"x": x, "num_hash": num_hash, "mod_by": BUCKETS}


def rotated(words: Any, bits: int) -> Any:
    high = words >> 64 - bits
    words <<= bits
    words |= high
    return words


def with_numpy(x: Any, num_hash: int, mod_by: int) -> Any:
    """XXH64 for rows of one to three int64, on whole columns. NumPy's `//` is faster than `%`."""
    out = np.empty((len(x), num_hash, 1), np.int64)
    seeds = np.arange(num_hash, dtype=np.uint64)[:, None] + (P5 + np.uint64(8 * x.shape[1]))
    for start in range(0, len(x), BLOCK):
        words = rotated(np.multiply(x[start : start + BLOCK].view(np.uint64).T, P2, order="C"), 31)
        words *= P1
        state = seeds
        for word in words:
            state = rotated(state ^ word, 27)
            state *= P1
            state += P4
        state ^= state >> 33
        state *= P2
        state ^= state >> 29
        state *= P3
        state ^= state >> 32
        state -= state // mod_by * mod_by
        for seed, buckets in enumerate(state):
            out[start : start + BLOCK, seed, 0] = buckets
    return out


BENCHMARK = Benchmark(
    workloads={
        f"int64 [{rows},{width}], {num_hash} hashes": partial(grams, rows, width, num_hash)
        for rows, width, num_hash in SIZES
    },
    numpy={"idiom": timed(with_numpy)},
    paddle=lambda paddle, x, num_hash, mod_by: legacy_call(
        paddle, "hash", x, num_hash=num_hash, mod_by=mod_by
    ),
)
