"""Ids and states, padded to the longest sequence."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.ragged import PADDED, legacy_call
from oarlock_conformance.bench.record import Args, Benchmark, Call, timed


def batch(make: Callable[..., Any], rng: Generator, scale: int) -> Args:
    x = make(rng, scale)
    return {"x": x, "pad_value": np.full(1, -1, x[0].dtype)}


def with_numpy(x: Any, pad_value: Any, by_sequence: bool = False) -> Any:
    rows, (offsets,) = x
    length = offsets[1:] - offsets[:-1]
    out = np.empty((len(length), length.max(), rows.shape[1]), rows.dtype)
    if by_sequence:
        bounds = offsets.tolist()
        for target, start, end in zip(out, bounds, bounds[1:]):
            target[: end - start], target[end - start :] = rows[start:end], pad_value[0]
    else:  # a mask is fastest over items, so each row is made one
        out.fill(pad_value[0])
        row = f"V{rows.strides[0]}"
        out.view(row)[..., 0][np.arange(out.shape[1]) < length[:, None]] = rows.view(row)[:, 0]
    return out, length


def with_torch(torch: Any, x: Any, pad_value: Any) -> Call:
    """The kernel behind a jagged tensor's `to_padded_tensor`."""
    rows, (offsets,) = x
    pad, kernel = pad_value.item(), torch.ops.aten._jagged_to_padded_dense_forward.default

    def call() -> Any:
        length = offsets.diff()
        return kernel(rows, [offsets], [int(length.max())], pad), length

    return call


BENCHMARK = Benchmark(
    workloads={name: partial(batch, make) for name, make in PADDED.items()},
    numpy={"idiom": timed(with_numpy), "idiom: by sequence": timed(with_numpy, by_sequence=True)},
    torch={"jagged": with_torch},
    paddle=lambda paddle, *args: legacy_call(paddle, "sequence_pad", *args, padded_length=-1),
)
