"""A top-2 mixture-of-experts layer with capacity, equal to the same layer done token by token."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import oarlock

Array = NDArray[Any]
TOKENS, WIDTH, EXPERTS, CHOICES, CAPACITY = 200, 16, 8, 2, 45


def routed_layer(x: Array, weights: Array, scores: Array, prob: Array) -> Array:
    """NumPy only adds up counts and multiplies: once for each expert, and once by the gate."""
    value, gate = oarlock.topk(scores, CHOICES)
    quota = oarlock.limit_by_capacity(oarlock.number_count(gate, EXPERTS), [CAPACITY] * EXPERTS, 1)
    gate = oarlock.prune_gate_by_capacity(gate, quota, EXPERTS, 1)
    gate = oarlock.random_routing(gate, value, prob)

    # Dispatch: a slot is one choice of one token, and those of an expert lie together.
    counts = oarlock.number_count(gate, EXPERTS)
    slots = oarlock.assign_pos(gate, counts.cumsum(), counts.sum())
    owners, _ = oarlock.meshgrid([oarlock.arange(0, len(x), 1), oarlock.arange(0, CHOICES, 1)])
    tokens = oarlock.gather(oarlock.reshape(owners, [-1, 1]), slots)
    batches = oarlock.split(oarlock.gather(x, tokens), counts)

    # Combine: each expert's rows are weighted, and added to those of their tokens.
    rows = oarlock.concat([batch @ matrix for batch, matrix in zip(batches, weights)])
    shares = oarlock.gather(oarlock.reshape(value, [-1, 1]), slots)
    return oarlock.scatter_nd_add(oarlock.full_like(x, 0), tokens, rows * shares)


def dense_layer(x: Array, weights: Array, scores: Array, prob: Array) -> Array:
    """One matrix product a slot, with no Oarlock."""
    gate = np.argsort(-scores, 1)[:, :CHOICES]
    value = np.take_along_axis(scores, gate, 1)
    y, arrivals = np.zeros_like(x), [0] * EXPERTS
    for (token, choice), expert in np.ndenumerate(gate):
        arrivals[expert] += 1
        by_chance = choice == 1 and 2 * value[token, 1] < prob[token]
        if arrivals[expert] <= CAPACITY and not by_chance:
            y[token] += value[token, choice] * (x[token] @ weights[expert])
    return y


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(TOKENS, WIDTH)), rng.normal(size=(EXPERTS, WIDTH, WIDTH))
    scores = np.exp(x @ rng.normal(size=(WIDTH, EXPERTS)) / 4)
    scores /= scores.sum(1, keepdims=True)
    layer = x, weights, scores, rng.random(TOKENS)

    asked = oarlock.number_count(oarlock.topk(scores, CHOICES)[1], EXPERTS)
    print("slots asked of each expert:", asked, "capacity:", CAPACITY)
    print("equal to the dense layer:", np.allclose(routed_layer(*layer), dense_layer(*layer)))
