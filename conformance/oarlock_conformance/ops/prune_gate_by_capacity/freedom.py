"""Any of an expert's slots may be the ones that survive."""

from typing import Any

import numpy as np

from oarlock_conformance.worker.wire import Tensors

UNDER_STRICT = False


def allows(args: dict[str, Any], reference: Tensors, backend: Tensors) -> bool:
    (expected,), (actual,) = reference, backend
    gate, pruned = np.ravel(args["gate_idx"]), actual.ravel()
    kept_or_dropped = (pruned == gate) | (pruned == -1)
    wanted, found = (np.sort(slots[slots >= 0]) for slots in (expected, actual))
    return bool(kept_or_dropped.all()) and np.array_equal(wanted, found)
