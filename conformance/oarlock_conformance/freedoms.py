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
    return np.array_equal(*(slots[np.lexsort((slots, expert))] for slots in (expected, actual)))


FREEDOMS = {
    "assign_pos": Freedom(_any_order_within_an_expert),
}
