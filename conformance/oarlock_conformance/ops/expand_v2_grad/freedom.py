"""The order of summation decides the sign of a zero and the bits of a NaN."""

from typing import Any

import numpy as np

from oarlock_conformance.worker.wire import Tensor

UNDER_STRICT = True


def allows(_: dict[str, Any], expected: Tensor, actual: Tensor) -> bool:
    return np.array_equal(expected, actual, equal_nan=True)
