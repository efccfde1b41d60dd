"""Finds few of a sequence's members that still show a fault: earlier cases, or a graph's nodes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

Member = TypeVar("Member")


class OutOfTimeError(Exception):
    """Raised by a trial, to end the search with what it has."""


class Shrunk(NamedTuple, Generic[Member]):
    members: list[Member]
    is_minimal: bool  # so that none of them can be left out


def shrink(members: Sequence[Member], shows: Callable[[list[Member]], bool]) -> Shrunk[Member]:
    """All of them show it. They are cut from the ends first, which keeps neighbours together."""
    kept = list(members)
    tried: set[tuple[Member, ...]] = set()

    def attempt(fewer: list[Member]) -> bool:
        nonlocal kept
        if not fewer or tuple(fewer) in tried:
            return False
        tried.add(tuple(fewer))
        if is_enough := shows(fewer):
            kept = fewer
        return is_enough

    with suppress(OutOfTimeError):
        too_few = 0
        while len(kept) - too_few > 1:
            count = (len(kept) + too_few) // 2
            too_few = too_few if attempt(kept[:count]) else count
        # The last is now where it first shows, and its cause is seldom far before.
        count = 1
        while count < len(kept) and not attempt(kept[-count:]):
            count *= 2
        step = len(kept) // 2
        while step:
            if any(attempt(kept[:at] + kept[at + step :]) for at in range(0, len(kept), step)):
                step = min(step, len(kept) // 2)
            else:
                step //= 2
        return Shrunk(kept, True)
    return Shrunk(kept, False)
