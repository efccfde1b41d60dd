"""What the sequence operators' workloads share: batches of text, and Paddle's kernels."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import small_values
from oarlock_conformance.bench.record import Call

VOCABULARY = 32000


class Texts(NamedTuple):
    """Sequences whose lengths are spread evenly from `low` to `high`."""

    sequences: int
    low: int
    high: int

    def __str__(self) -> str:
        return f"{self.sequences} x {self.low}-{self.high}"

    def offsets(self, rng: Generator, scale: int) -> Any:
        return np.append(0, rng.integers(self.low, self.high + 1, self.sequences * scale).cumsum())

    def ids(self, rng: Generator, scale: int) -> tuple[Any, list[Any]]:
        """By Zipf's law, as words are: id k comes 1/k as often as id 1."""
        offsets = self.offsets(rng, scale)
        return (VOCABULARY ** rng.random((offsets[-1], 1))).astype(np.int64), [offsets]

    def rows(
        self, shape: Sequence[int], dtype: str, rng: Generator, scale: int
    ) -> tuple[Any, list[Any]]:
        offsets = self.offsets(rng, scale)
        return small_values(rng, (offsets[-1], *shape), dtype), [offsets]


QUERY, SENTENCES = Texts(1, 20, 20), Texts(128, 5, 30)
TITLES, DOCUMENTS = Texts(20000, 10, 30), Texts(256, 200, 1000)
# For the padding operators: ids, and the states of a recurrent or attention layer.
PADDED = {
    f"{texts} rows of {width} {dtype}": partial(texts.rows, [width], dtype)
    for texts, width, dtype in [
        (Texts(4, 5, 20), 1, "int64"),
        (TITLES, 1, "int64"),
        (SENTENCES, 64, "float32"),
        (Texts(32, 64, 512), 256, "float32"),
    ]
}


def legacy_call(paddle: Any, op: str, *inputs: Any, **attributes: Any) -> Call | None:
    """None if this release lacks the operator."""
    kernel: Callable[..., Any] | None = getattr(paddle._legacy_C_ops, op, None)
    flat = [part for attribute in attributes.items() for part in attribute]
    return partial(kernel, *inputs, *flat) if kernel else None
