"""What the benchmarks of the slices, set_value, split and roll share."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any


def key_for(axes: Sequence[int], *bounds: Sequence[int], decrease: Sequence[int] = ()) -> Any:
    """The subscript that NumPy and torch take for these starts, ends and any steps."""
    key: list[Any] = [slice(None)] * (max(axes) + 1)
    for axis, start, *rest in zip(axes, *bounds):
        key[axis] = start if axis in decrease else slice(start, *rest)
    return *key, ...  # with which one item is still an array


def cut_along(axis: int, sizes: Sequence[int]) -> list[Any]:
    """The subscripts of consecutive pieces."""
    bounds = pairwise(accumulate(sizes, initial=0))
    return [(*[slice(None)] * axis, slice(start, end)) for start, end in bounds]
