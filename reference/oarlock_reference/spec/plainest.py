"""The tensors that the operators' plainest calls are written with."""

from typing import Any

import numpy as np

from oarlock_reference.spec.arguments import Tensor


def matrix(before: int = 0) -> Tensor:
    """Two rows of three float32, which count on from `before`."""
    return np.arange(before + 1, before + 7, dtype=np.float32).reshape(2, 3)


def int64(items: Any) -> Tensor:
    return np.array(items, np.int64)


def flags(items: Any = ((1, 0, 1), (0, 0, 1))) -> Tensor:
    return np.array(items, bool)
