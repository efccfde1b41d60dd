"""The lines of a tensor: the items that differ only in their places along some axes."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod

from oarlock_reference.spec.arguments import Tensor
from oarlock_reference.spec.rules import Rule

AXIS_IN_RANGE = Rule(
    ".axis_in_range", "source", "An axis is from -rank to rank - 1. Rank 0 counts as rank 1."
)


def axis_of(op: str, x: Tensor, axis: int) -> int:
    """Counted from the left."""
    rank = max(x.ndim, 1)
    if not -rank <= axis < rank:
        raise AXIS_IN_RANGE.of(op).broken(f"axis is {axis}, and x has rank {x.ndim}")
    return axis % rank


def lines_of(shape: Sequence[int], axes: Sequence[int]) -> Iterator[list[int]]:
    """The flat positions of each line's items. Lines and items both come in C order."""
    others = [axis for axis in range(len(shape)) if axis not in axes]
    along = _positions(shape, [axis for axis in range(len(shape)) if axis in axes])
    return ([start + step for step in along] for start in _positions(shape, others))


def _positions(shape: Sequence[int], axes: Sequence[int]) -> list[int]:
    strides = {axis: prod(shape[axis + 1 :]) for axis in axes}
    steps = [[place * stride for place in range(shape[axis])] for axis, stride in strides.items()]
    return [sum(each) for each in product(*steps)]
