"""The slots of one expert may come in any order."""

from typing import Any

import numpy as np

from oarlock_conformance.worker.wire import Tensors

UNDER_STRICT = False


def allows(args: dict[str, Any], reference: Tensors, backend: Tensors) -> bool:
    (expected,), (actual,) = reference, backend
    ends = np.ravel(args["cum_count"])
    expert = np.searchsorted(ends, np.arange(expected.size), side="right")
    wanted, found = (slots[np.lexsort((slots, expert))] for slots in (expected, actual))
    return np.array_equal(wanted, found)
