"""A top-2 mixture-of-experts layer with capacity, equal to the same layer done token by token."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import oarlock

Array = NDArray[Any]
TOKENS, WIDTH, EXPERTS, CHOICES, CAPACITY = 200, 16, 8, 2, 45


def routed_layer(x: Array, weights: Array, gate: Array, value: Array, prob: Array) -> Array:
    """One matrix product an expert."""
    quota = oarlock.limit_by_capacity(oarlock.number_count(gate, EXPERTS), [CAPACITY] * EXPERTS, 1)
    gate = oarlock.prune_gate_by_capacity(gate, quota, EXPERTS, 1)
    gate = oarlock.random_routing(gate, value, prob)
    ends = oarlock.number_count(gate, EXPERTS).cumsum()
    slots = oarlock.assign_pos(gate, ends, ends[-1])

    batches = np.split(x[slots // CHOICES], ends[:-1])
    combined = np.zeros((len(x) * CHOICES, WIDTH))
    combined[slots] = oarlock.concat([rows @ matrix for rows, matrix in zip(batches, weights)])
    return np.asarray((combined.reshape(len(x), CHOICES, WIDTH) * value[..., None]).sum(1))


def dense_layer(x: Array, weights: Array, gate: Array, value: Array, prob: Array) -> Array:
    """One matrix product a slot, with no Oarlock."""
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
    gate = np.argsort(-scores, 1)[:, :CHOICES]
    layer = x, weights, gate, np.take_along_axis(scores, gate, 1), rng.random(TOKENS)

    print("slots asked of each expert:", oarlock.number_count(gate, EXPERTS), "capacity:", CAPACITY)
    print("equal to the dense layer:", np.allclose(routed_layer(*layer), dense_layer(*layer)))
