"""A mixture-of-experts layer from its gate's scores on, without the experts' own products.

Each token's row goes to its experts, in their order, and what comes back is added up by token.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import small_values
from oarlock_conformance.bench.record import Args, Benchmark, chain_of, timed
from oarlock_conformance.ops.assign_pos import bench as assign_pos
from oarlock_conformance.ops.number_count import bench as number_count
from oarlock_conformance.ops.prune_gate_by_capacity import bench as prune

STEPS = "topk number_count limit_by_capacity prune_gate_by_capacity assign_pos gather gather_grad"
SIZES = [(32, 64, 2, 8), (4096, 256, 2, 64), (16384, 512, 2, 64), (4096, 128, 8, 128)]


def layer(tokens: int, width: int, choices: int, experts: int, rng: Generator, scale: int) -> Args:
    tokens *= scale
    scores = rng.permuted(np.tile(np.arange(experts, dtype="float32"), (tokens, 1)), axis=1)
    return {
        "x": small_values(rng, [tokens, width], "float32"),
        "scores": scores / experts,
        "choices": choices,
        "capacity": np.full(experts, tokens * choices // experts),
    }


def dispatch(ops: Any, x: Any, scores: Any, choices: int, capacity: Any) -> Any:
    """gather's gradient is the scatter-add into zeros."""
    experts, (_, gate) = len(capacity), ops.topk(scores, choices)
    quota = ops.limit_by_capacity(ops.number_count(gate, experts), capacity, 1)
    gate, cum_count = ops.prune_gate_by_capacity(gate, quota, experts, 1), quota.cumsum()
    tokens = ops.assign_pos(gate, cum_count, cum_count[-1:]) // choices
    return ops.gather_grad(x, tokens, ops.gather(x, tokens))


def with_numpy(x: Any, scores: Any, choices: int, capacity: Any) -> Any:
    """A token has one slot for each choice, so each choice is added without `add.at`."""
    gate = np.argpartition(-scores, choices - 1)[:, :choices].copy()
    gate = prune.with_numpy(gate, capacity, len(capacity), 1)
    slots = assign_pos.with_numpy(gate, None, [number_count.with_numpy(gate, len(capacity)).sum()])
    tokens, choice = np.divmod(slots, choices)
    rows, out = x.take(tokens, 0), np.zeros_like(x)
    for own in (choice == each for each in range(choices)):
        out[tokens[own]] += rows[own]
    return out


def with_torch(torch: Any, x: Any, scores: Any, choices: int, capacity: Any) -> Any:
    gate = prune.with_torch(torch, scores.topk(choices)[1], capacity, len(capacity), 1)
    tokens = assign_pos.with_torch(torch, gate, None, [(gate >= 0).sum()]) // choices
    return torch.zeros_like(x).index_add_(0, tokens, x.index_select(0, tokens))


BENCHMARK = Benchmark(
    workloads={"{} tokens of {}, {} of {} experts".format(*s): partial(layer, *s) for s in SIZES},
    numpy={"idiom": timed(with_numpy)},
    torch={"idiom": timed(with_torch)},
    chain=chain_of(dispatch, STEPS),
)
