"""The results of sequence_pad's workloads."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.ragged import PADDED, legacy_call
from oarlock_conformance.bench.record import Args, Benchmark, timed
from oarlock_conformance.ops.sequence_pad import bench as sequence_pad


def batch(make: Callable[..., Any], rng: Generator, scale: int) -> Args:
    x, length = sequence_pad.with_numpy(**sequence_pad.batch(make, rng, scale))
    return {"x": x, "length": length}


def with_numpy(x: Any, length: Any, by_sequence: bool = False) -> Any:
    offsets = np.zeros(len(length) + 1, np.int64)
    length.cumsum(out=offsets[1:])
    if by_sequence:
        return np.concatenate([rows[:count] for rows, count in zip(x, length.tolist())]), [offsets]
    rows = x.view(f"V{x.strides[1]}")[..., 0][np.arange(x.shape[1]) < length[:, None]]
    return rows[:, None].view(x.dtype), [offsets]


def with_torch(torch: Any, x: Any, length: Any) -> Any:
    """The kernel that makes a jagged tensor of a padded one."""
    offsets = torch.constant_pad_nd(length.cumsum(0), (1, 0))
    return torch.ops.aten._padded_dense_to_jagged_forward.default(x, [offsets]), [offsets]


BENCHMARK = Benchmark(
    workloads={name: partial(batch, make) for name, make in PADDED.items()},
    numpy={"idiom": timed(with_numpy), "idiom: by sequence": timed(with_numpy, by_sequence=True)},
    torch={"jagged": timed(with_torch)},
    paddle=lambda paddle, x, length: legacy_call(paddle, "sequence_unpad", x, length),
)
