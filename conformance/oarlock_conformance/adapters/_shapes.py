"""The three forms of expand's shape, which frameworks take by different routes."""

from __future__ import annotations

from typing import Any

import numpy as np


def is_constant(shape: Any) -> bool:
    return isinstance(shape, list) and not any(isinstance(size, np.ndarray) for size in shape)


def as_one_array(shape: Any) -> Any:
    """For frameworks whose only form is one tensor."""
    if is_constant(shape):
        return np.array(shape, np.int64)
    if isinstance(shape, list):
        raise NotImplementedError("the operator takes no list of size tensors")
    return shape
