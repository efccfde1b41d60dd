"""Text that loses its commonest words."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench import ragged
from oarlock_conformance.bench.record import Args, Benchmark, timed

STOP_TOKENS = list(range(1, 33))  # a third of the text


def text(texts: ragged.Texts, rng: Generator, scale: int) -> Args:
    return {"x": texts.ids(rng, scale), "tokens": STOP_TOKENS}


def with_numpy(x: Any, tokens: list[int]) -> Any:
    """A table is faster than `isin`, and positions than a mask. It takes no negative id."""
    ids, (offsets,) = x
    stays = np.ones(max(tokens) + 2, bool)
    stays[tokens] = False
    kept = stays.take(ids[:, 0], mode="clip").nonzero()[0]
    return ids.take(kept, 0), [kept.searchsorted(offsets)]


BENCHMARK = Benchmark(
    workloads={
        f"{texts} ids": partial(text, texts)
        for texts in (ragged.QUERY, ragged.SENTENCES, ragged.TITLES)
    },
    numpy={"idiom": timed(with_numpy)},
    paddle=lambda paddle, x, tokens: ragged.legacy_call(paddle, "sequence_erase", x, tokens=tokens),
)
