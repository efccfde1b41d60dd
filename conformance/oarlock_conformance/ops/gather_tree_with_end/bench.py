"""gather_tree's searches, with sentences that take from half of the steps to all of them."""

from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import shape_text
from oarlock_conformance.bench.record import Args, Benchmark, timed
from oarlock_conformance.ops.gather_tree import bench as gather_tree

END_TOKEN = 32000  # none of gather_tree's ids


def beams(steps: int, batch: int, width: int, dtype: str, rng: Generator, scale: int) -> Args:
    """In each of a sentence's last four steps, a quarter of its beams end."""
    args = gather_tree.beams(steps, batch, width, dtype, rng, scale)
    lengths = rng.integers(steps // 2, steps + 1, batch * scale).astype(dtype)
    last = lengths - np.arange(1, 5)[:, None], np.arange(len(lengths))
    ids = args["ids"][last]
    args["ids"][last] = np.where(rng.random(ids.shape) < 0.25, END_TOKEN, ids)
    return args | {"lengths": lengths, "end_token": END_TOKEN}


def with_numpy(ids: Any, parents: Any, lengths: Any, end_token: int) -> Any:
    """Every batch is walked from the last step, and is set back to its own beams at its length."""
    steps, batches, width = ids.shape
    own = np.arange(batches * width)
    starts, columns = own - own % width, own.copy()
    joining, out = defaultdict(list), np.empty_like(ids)
    for batch, length in enumerate(lengths.tolist()):
        joining[length - 1].append(slice(batch * width, (batch + 1) * width))
    rows, links, targets = (each.reshape(steps, -1) for each in (ids, parents, out))
    for step in range(steps - 1, -1, -1):
        for beams in joining.get(step, ()):
            columns[beams] = own[beams]
        rows[step].take(columns, None, targets[step], "clip")
        columns = links[step][columns] + starts
    is_end = targets == end_token
    first_ends = np.where(is_end.any(0), is_end.argmax(0), steps)
    last = np.minimum(first_ends, lengths.repeat(width) - 1)
    soonest = last.min() + 1
    np.copyto(targets[soonest:], end_token, where=np.arange(soonest, steps)[:, None] > last)
    return out


BENCHMARK = Benchmark(
    workloads={
        f"{dtype} {shape_text(shape)}": partial(beams, *shape, dtype)
        for dtype in ("int64", "int32")
        for shape in gather_tree.SHAPES
    },
    numpy={"idiom": timed(with_numpy)},
)
