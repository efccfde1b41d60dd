"""Two tensors whose shapes are aligned from the right, with each size of 1 repeated."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from oarlock_reference.spec.arguments import Tensor, dtype_of, numbers_in
from oarlock_reference.spec.profiles import PADDLE_3_3
from oarlock_reference.spec.results import repeated_indices
from oarlock_reference.spec.rules import Rule

# Paddle 3 widens one of two floats before the operator sees them.
SAME_DTYPE = Rule(
    ".same_dtype", "framework", "`y` has the dtype of `x`.", origin_from={PADDLE_3_3: "guard"}
)
SHAPES_BROADCAST = Rule(
    ".shapes_broadcast", "source", "Aligned from the right, two sizes are equal, or one is 1."
)


def check_same_dtype(op: str, x: Tensor, y: Tensor) -> None:
    if dtype_of(x) != dtype_of(y):
        raise SAME_DTYPE.of(op).broken(f"x is {x.dtype}, and y is {y.dtype}")


def common_shape(rule: Rule, x: Tensor, y: Tensor) -> list[int]:
    shape: list[int] = []
    for one, other in zip_longest(reversed(x.shape), reversed(y.shape), fillvalue=1):
        if one != other and 1 not in (one, other):
            raise rule.broken(f"the shapes are {x.shape} and {y.shape}")
        shape.insert(0, other if one == 1 else one)
    return shape


def repeated_numbers(x: Tensor, shape: Sequence[int]) -> Iterator[Any]:
    """In C order, as Python's numbers."""
    numbers = np.array(numbers_in(x), object).reshape(x.shape)
    return map(numbers.__getitem__, repeated_indices(x.shape, shape))
