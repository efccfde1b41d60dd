"""Which items a slice selects: what slice, strided_slice and set_value share."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from oarlock_reference.spec.profiles import PADDLE_3_3, Profile
from oarlock_reference.spec.rules import Rule


def check_lengths(rule: Rule, axes: list[int], **others: list[int]) -> None:
    for name, entries in others.items():
        if len(entries) != len(axes):
            raise rule.broken(f"{name} has {len(entries)} entries, and axes has {len(axes)}")


def wrapped(start: int, end: int, step: int, size: int) -> tuple[int, int]:
    """Paddle 2.6's reading of negative bounds. Going backwards, -1 ends before item 0."""
    if start < 0:
        start = max(start + size, 0)
    if step > 0 and end < 0:
        end = max(end + size, 0)
    elif end < -1:
        end = max(end + size, -1)
    return start, end


def positions(start: int, end: int, step: int, size: int, profile: Profile) -> range:
    """The selected positions on an axis of this size."""
    if profile >= PADDLE_3_3:
        return range(size)[start:end:step]
    start, end = wrapped(start, end, step, size)
    return range(min(start, size if step > 0 else size - 1), min(end, size), step)


def is_against_step(start: int, end: int, step: int) -> bool:
    return end < start if step > 0 else start < end


def indices_among(selected: Sequence[range]) -> Iterator[tuple[int, ...]]:
    """Where in `x` each item of the slice lies, in the slice's C order."""
    return itertools.product(*selected) if all(selected) else iter(())


def check_decreased(
    name: str, axes: list[int], selected: list[range], in_range: Rule, size_one: Rule
) -> None:
    for i, axis in enumerate(axes):
        if not 0 <= axis < len(selected):
            raise in_range.broken(f"{name}[{i}] is {axis}, and x has rank {len(selected)}")
        if len(selected[axis]) != 1:
            raise size_one.broken(f"{name}[{i}] is {axis}, where {len(selected[axis])} are taken")


def parts_of(*lists: Any) -> list[Any]:
    """Whatever in these lists of integers may be an array, which `out` must not overlap."""
    return [part for each in lists for part in (each if isinstance(each, list | tuple) else [each])]
