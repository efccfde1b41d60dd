"""Inputs that the workloads of several operators are made of."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.record import Args, MakeArgs


def small_values(rng: Generator, shape: Sequence[int], dtype: str) -> Any:
    """Small whole numbers, whose sums are exact in any order."""
    return rng.integers(0, 2 if dtype == "bool" else 4, shape, np.int8).astype(dtype)


def shape_text(shape: Sequence[int]) -> str:
    return f"[{','.join(map(str, shape))}]"


class Gate(NamedTuple):
    """The experts that a mixture-of-experts layer chose for each token."""

    tokens: int
    choices: int
    experts: int
    skewed: bool = False  # each expert gets half as many as the last, and a tenth are dropped

    def draw(self, rng: Generator, scale: int) -> Any:
        shape = self.tokens * scale, self.choices
        if not self.skewed:
            return rng.integers(0, self.experts, shape)
        shares = 0.5 ** np.arange(self.experts)
        gate = rng.choice(self.experts, shape, p=shares / shares.sum())
        return np.where(rng.random(shape) < 0.1, -1, gate)


GATES = [
    Gate(32, 8, 256),
    Gate(4096, 2, 64),
    Gate(16384, 2, 8, skewed=True),
    Gate(4096, 8, 256),
    Gate(524288, 8, 64),
]
TOP_2_GATES = [Gate(32, 2, 8), *GATES[1:3], Gate(524288, 2, 64)]


def gate_workloads(
    gates: Sequence[Gate], args_for: Callable[[Any, int, Generator], Args]
) -> dict[str, MakeArgs]:
    """`args_for` takes the gate's tensor and its number of experts."""

    def make(gate: Gate, rng: Generator, scale: int) -> Args:
        return args_for(gate.draw(rng, scale), gate.experts, rng)

    names = (f"{g.tokens}x{g.choices}, {g.experts} experts{', skewed' * g.skewed}" for g in gates)
    return {name: partial(make, gate) for name, gate in zip(names, gates)}
