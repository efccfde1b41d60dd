"""Errors that are no refusal of the input, whichever framework raises them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from oarlock_conformance.worker.load import LoadError

OUT_OF_MEMORY = re.compile(
    r"out of memory|bad_alloc|(can't|cannot|failed to) allocate", re.IGNORECASE
)


class DeviceError(RuntimeError):
    """After one of these every later call may fail too, so the runner starts a new process."""

    category = "External"


@contextmanager
def memory_errors() -> Iterator[None]:
    """Frameworks report a lack of memory with the class of their refusals."""
    try:
        yield
    except Exception as error:
        if OUT_OF_MEMORY.search(str(error)):
            raise MemoryError(str(error)) from None
        raise


@contextmanager
def opening(device: str) -> Iterator[None]:
    """A missing device stops the run, and does not refuse each case."""
    try:
        yield
    except Exception as error:
        cause = re.split(r"\.\s|\n", str(error).strip())[0]
        raise LoadError(f"the device {device} is not available: {cause}") from None
