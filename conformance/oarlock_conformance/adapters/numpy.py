"""NumPy's nearest functions. It never claimed Paddle's rules, so failures are differences."""

from typing import Any

import numpy as np

__version__ = np.__version__
REFUSALS = (ValueError, TypeError, OverflowError)


def expand_v2(x: Any, shape: Any) -> Any:
    return np.broadcast_to(x, shape)


def concat(xs: Any, axis: int = 0) -> Any:
    return np.concatenate(xs, axis)
