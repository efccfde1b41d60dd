"""Bounds the reference's work. A step, such as moving one item, takes about a microsecond."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

MAX_STEPS = 2**25  # Python loops would spend minutes on more


@dataclass
class Work:
    limit: int
    spent: int = 0


_counted: ContextVar[Work | None] = ContextVar("work", default=None)


@contextmanager
def work_limit(steps: int) -> Iterator[Work]:
    """All that is computed inside shares this many steps."""
    token = _counted.set(work := Work(steps))
    try:
        yield work
    finally:
        _counted.reset(token)


def spend(steps: int) -> None:
    """Before a loop, so that one that is too long is declined at once."""
    work = _counted.get() or Work(MAX_STEPS)
    work.spent += steps
    if work.spent > work.limit:
        raise NotImplementedError(f"the reference takes at most {work.limit} steps")
