"""The chain of five that one mixture-of-experts layer calls."""

from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import TOP_2_GATES, gate_workloads
from oarlock_conformance.bench.record import Args, Benchmark, Call, chain_of
from oarlock_conformance.ops.assign_pos import bench as assign_pos
from oarlock_conformance.ops.limit_by_capacity import bench as limit_by_capacity
from oarlock_conformance.ops.number_count import bench as number_count
from oarlock_conformance.ops.prune_gate_by_capacity import bench as prune_gate_by_capacity
from oarlock_conformance.ops.random_routing import bench as random_routing
from oarlock_conformance.run.freedoms import is_allowed

STEPS = {
    "assign_pos": assign_pos,
    "limit_by_capacity": limit_by_capacity,
    "number_count": number_count,
    "prune_gate_by_capacity": prune_gate_by_capacity,
    "random_routing": random_routing,
}


def args_for(gate: Any, experts: int, rng: Generator) -> Args:
    _, value, prob = random_routing.args_for(gate, experts, rng).values()
    capacity = np.full(experts, gate.size // experts)
    return {"gate": gate, "value": value, "prob": prob, "capacity": capacity}


def route(ops: Any, gate: Any, value: Any, prob: Any, capacity: Any) -> Any:
    """One layer's routing, from any set of the five operators."""
    experts = len(capacity)
    quota = ops.limit_by_capacity(ops.number_count(gate, experts), capacity, 1)
    gate = ops.random_routing(ops.prune_gate_by_capacity(gate, quota, experts, 1), value, prob)
    cum_count = ops.number_count(gate, experts).cumsum(0)
    return ops.assign_pos(gate, cum_count, cum_count[-1:])


def with_numpy(*args: Any) -> Call:
    idioms = {op: step.with_numpy for op, step in STEPS.items()}
    return partial(route, SimpleNamespace(**idioms), *args)


def with_torch(torch: Any, *args: Any) -> Call:
    idioms = {op: partial(step.with_torch, torch) for op, step in STEPS.items()}
    return partial(route, SimpleNamespace(**idioms), *args)


def allows(args: Args, expected: Any, actual: Any) -> bool:
    """The chain ends in assign_pos, whose groups may come in any order."""
    cum_count = np.bincount(args["gate"].ravel()[expected]).cumsum()
    return is_allowed("assign_pos", {"cum_count": cum_count}, expected, actual)


BENCHMARK = Benchmark(
    workloads=gate_workloads(TOP_2_GATES, args_for),
    numpy={"idiom": with_numpy},
    torch={"idiom": with_torch},
    chain=chain_of(route, " ".join(STEPS)),
    allows=allows,
    position=12,
)
