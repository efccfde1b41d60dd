"""The order of summation decides the sign of a zero and the bits of a NaN."""

from typing import Any

import numpy as np

from oarlock_conformance.worker.wire import Tensors

UNDER_STRICT = True


def allows(_: dict[str, Any], reference: Tensors, backend: Tensors) -> bool:
    (expected,), (actual,) = reference, backend
    return np.array_equal(expected, actual, equal_nan=True)
