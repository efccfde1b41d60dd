"""Where an operator's result may differ from the reference's and still conform.

A freedom is asked about a tensor of the right dtype and shape whose bits are not the expected ones.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from oarlock_conformance.worker.wire import Tensor

Args = dict[str, Any]


class Freedom(NamedTuple):
    allows: Callable[[Args, Tensor, Tensor], bool]  # of the arguments, expected and actual
    under_strict: bool = False


def _flat(args: Args, name: str, slot: str) -> Tensor:
    """An input, whether the call was the operator's own or `run_op`."""
    return np.ravel(args["inputs"][slot] if "inputs" in args else args[name])


def _any_order_within_an_expert(args: Args, expected: Tensor, actual: Tensor) -> bool:
    ends = _flat(args, "cum_count", "cum_count")
    expert = np.searchsorted(ends, np.arange(expected.size), side="right")
    wanted, found = (slots[np.lexsort((slots, expert))] for slots in (expected, actual))
    return np.array_equal(wanted, found)


def _any_worker_served(args: Args, expected: Tensor, actual: Tensor) -> bool:
    asked, served = _flat(args, "expert_count", "expert_count"), actual.ravel()
    experts = _flat(args, "capacity", "capacity").size
    wanted, found = (each.reshape(-1, experts).astype(object).sum(0) for each in (expected, actual))
    return bool(((served >= 0) & (served <= asked)).all()) and np.array_equal(wanted, found)


def _any_slots_survive(args: Args, expected: Tensor, actual: Tensor) -> bool:
    gate, pruned = _flat(args, "gate_idx", "GateIdx"), actual.ravel()
    kept_or_dropped = (pruned == gate) | (pruned == -1)
    wanted, found = (np.sort(slots[slots >= 0]) for slots in (expected, actual))
    return bool(kept_or_dropped.all()) and np.array_equal(wanted, found)


def _same_numbers(_: Args, expected: Tensor, actual: Tensor) -> bool:
    """The order of summation decides the sign of a zero and the bits of a NaN."""
    return np.array_equal(expected, actual, equal_nan=True)


FREEDOMS = {
    "assign_pos": Freedom(_any_order_within_an_expert),
    "expand_v2_grad": Freedom(_same_numbers, under_strict=True),
    "limit_by_capacity": Freedom(_any_worker_served),
    "prune_gate_by_capacity": Freedom(_any_slots_survive),
}
