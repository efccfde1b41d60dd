"""What an operator's `bench.py` declares, as its `BENCHMARK`."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from numpy.random import Generator

Args = dict[str, Any]
Call = Callable[[], Any]
# Gives a workload's arguments, in the function's order. The integer multiplies the batch.
MakeArgs = Callable[[Generator, int], Args]
# Takes the arguments, does what need not be timed, and returns the call to time.
Prepare = Callable[..., Call]
# `node(type, *inputs, **attributes)` adds one to a graph and gives its output, or with `outputs=`
# a list of that many. An input is an earlier output, a tensor of the workload, or else a constant.
Node = Callable[..., Any]
# Takes a `Node` and the arguments, and returns the graph's output or list of outputs.
Build = Callable[..., Any]


@dataclass(frozen=True)
class Benchmark:
    """An operator's workloads by name, and each peer's best ways to compute it by label.

    The first of `numpy` is what every result is checked against. `torch` and `paddle` get their
    module before the arguments, which are its own tensors, so that it is imported only when raced.
    Where `openvino` is empty, the model in its adapter's `MODELS` is raced.
    """

    workloads: Mapping[str, MakeArgs]
    numpy: Mapping[str, Prepare]
    torch: Mapping[str, Prepare] = field(default_factory=dict)
    paddle: Callable[..., Call | None] | None = None  # it gives None if this release has no kernel
    onnx: Mapping[str, Build] = field(default_factory=dict)
    openvino: Mapping[str, Build] = field(default_factory=dict)
    # Peers give a view, so it is timed against a plain copy alone, and no speed-up is claimed.
    only_copies: bool = False
    position: float = math.inf  # in reports; those without one follow, by name
    # Only for a chain of operators: its function on a backend, and its freedom.
    chain: Callable[[Any], Callable[..., Any] | None] | None = None
    allows: Callable[[Args, Any, Any], bool] | None = None


def timed(function: Callable[..., Any], **options: Any) -> Prepare:
    """For a function that needs nothing prepared."""
    return lambda *args: partial(function, *args, **options)


def chain_of(job: Callable[..., Any], steps: str) -> Callable[[Any], Callable[..., Any] | None]:
    """`job` takes a backend first, which must have each operator that `steps` names."""
    return lambda ops: partial(job, ops) if all(hasattr(ops, op) for op in steps.split()) else None
