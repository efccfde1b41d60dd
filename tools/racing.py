"""Races a call against a second thread, which rewrites the indices that the call reads."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

import oarlock
from oarlock_conformance.worker.wire import Tensor

EVERY = 7  # only each seventh index is rewritten, and the others stay 0
# Just outside a range, which gives a wrong result if it is followed, and far outside, a crash.
VALUES = [4, 0, -1, 0, 2**40, 0, -(2**40), 0, 1, 0, 0, 0]
# Seconds before a race gives up. Not a count of calls: the writer gets its turns by the clock, so
# the quicker the machine, the more calls fit between two of them.
PATIENCE = 120


@contextmanager
def rewritten(count: int, values: list[int] = VALUES) -> Iterator[tuple[Tensor, Counter[str]]]:
    """Gives int64 zeros that take these values in turn, and a counter of the `writes`."""
    indices, done, seen = np.zeros(count, np.int64), threading.Event(), Counter[str]()

    def rewrite() -> None:
        while not done.is_set():
            for value in values:
                np.copyto(indices[::EVERY], value)  # without the GIL, so also during a call
                seen["writes"] += 1

    writer = threading.Thread(target=rewrite)
    writer.start()
    try:
        yield indices, seen
    finally:
        done.set()
        writer.join()


def race(is_sound: Callable[[Tensor], bool], count: int, values: list[int] = VALUES) -> None:
    """Calls it until writes have met 40 calls and 5 have given a result. It may refuse."""
    deadline = time.monotonic() + PATIENCE
    with rewritten(count, values) as (indices, seen):
        while seen["raced"] < 40 or seen["results"] < 5:
            assert time.monotonic() < deadline, seen
            writes = seen["writes"]
            try:
                assert is_sound(indices)
                seen["results"] += 1
            except oarlock.OperatorError:
                seen["refusals"] += 1
            seen.update(calls=1, raced=seen["writes"] > writes)
