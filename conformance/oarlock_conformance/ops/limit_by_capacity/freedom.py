"""An expert's capacity may go to any of its workers."""

from typing import Any

import numpy as np

from oarlock_conformance.worker.wire import Tensors

UNDER_STRICT = False


def allows(args: dict[str, Any], reference: Tensors, backend: Tensors) -> bool:
    (expected,), (actual,) = reference, backend
    asked, served = np.ravel(args["expert_count"]), actual.ravel()
    experts = np.size(args["capacity"])
    wanted, found = (each.reshape(-1, experts).astype(object).sum(0) for each in (expected, actual))
    return bool(((served >= 0) & (served <= asked)).all()) and np.array_equal(wanted, found)
