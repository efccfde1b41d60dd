"""Batches of sentences and of documents, with short and long windows."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.ragged import legacy_call
from oarlock_conformance.bench.record import Args, Benchmark, Call, timed

SIZES = [(1, 20, 20, 3), (128, 5, 30, 2), (50_000, 10, 30, 4), (1000, 900, 1100, 16)]


def sequences(count: int, low: int, high: int, window: int, rng: Generator, scale: int) -> Args:
    offsets = np.append(0, rng.integers(low, high + 1, count * scale).cumsum())
    ids = rng.integers(1, 32000, (offsets[-1], 1))
    return {"x": (ids, [offsets]), "win_size": window, "pad_value": 0}


def with_numpy(x: Any, window: int, pad: int, by_column: bool = False) -> Any:
    ids, (offsets,) = x[0][:, 0], x[1]
    if by_column:
        out = np.empty((len(ids), window), ids.dtype)
        for column in range(window):
            out[: len(ids) - column, column] = ids[column:]
    else:
        padded = np.empty(len(ids) + window, ids.dtype)
        padded[: len(ids)] = ids
        out = np.ndarray((len(ids), window), ids.dtype, padded.data, 0, padded.strides * 2).copy()
    ends = offsets[1:]
    for left in range(1, window):  # past a short sequence's start, this hits what is padded anyway
        out[ends - left, left:] = pad
    return out


def with_torch(torch: Any, x: Any, window: int, pad: int) -> Any:
    out = torch.constant_pad_nd(x[0][:, 0], (0, window - 1)).unfold(0, window, 1).contiguous()
    for left in range(1, window):
        out[x[1][0][1:] - left, left:] = pad
    return out


def with_paddle(paddle: Any, x: Any, window: int, pad: int) -> Call | None:
    return legacy_call(paddle, "sequence_enumerate", x, win_size=window, pad_value=pad)


BENCHMARK = Benchmark(
    workloads={
        f"{count} x {low}-{high} ids, window {window}": partial(sequences, count, low, high, window)
        for count, low, high, window in SIZES
    },
    numpy={"idiom": timed(with_numpy), "idiom: by column": timed(with_numpy, by_column=True)},
    torch={"idiom": timed(with_torch)},
    paddle=with_paddle,
    position=2,
)
