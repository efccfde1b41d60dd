"""Paddle adds up the steps of a range. So where a sum must round, the later items may drift."""

import numpy as np

from oarlock_conformance.worker.slots import Named
from oarlock_conformance.worker.wire import Tensors

UNDER_STRICT = False


def allows_range(args: Named, reference: Tensors, backend: Tensors) -> bool:
    right, found = reference[0], backend[0]
    if right.dtype.kind != "f":
        return False
    step = float(right.dtype.type(np.ravel(args["step"])[0]))
    # A backend adds to the last item, or multiplies the step.
    reach = np.maximum(np.maximum.accumulate(abs(right)), np.arange(right.size) * abs(step))
    gaps = np.spacing((reach + abs(step)).astype(right.dtype)).astype(float)
    # Once a number is no multiple of the gap between floats, each step may be off by half of that.
    may_round = (step % gaps != 0) | (float(right[0]) % gaps != 0)
    may_round[0] = False
    drift = np.cumsum(may_round * gaps) + 2 * may_round * gaps
    return bool((abs(found.astype(float) - right) <= drift).all() and drift.any())


def leaves_one_result(args: Named) -> bool:
    numbers = [np.ravel(args[name])[0] for name in ("start", "end", "step")]
    return all(number % 1 == 0 and abs(number) < 2**22 for number in numbers)


allows = {"arange": allows_range}
