"""The limits on a table, so that a short file cannot ask for a huge job."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from oarlock_conformance.files import UsageError
from oarlock_conformance.worker.wire import MAX_TENSOR_BYTES, arrays_in
from oarlock_reference import OperatorError
from oarlock_reference.spec import work_limit

MAX_CASE_ITEMS = 2**23  # an input and a result of the largest size, in float32
MAX_FILE_ITEMS = 2**25
MAX_COPIED_TEXT = 2**26
MAX_LARGE_BYTES = 2**34
VALUE_COST = 256  # any value counts as this many items, so that tiny ones cannot pile up unseen
COPY_COST = 24  # the same, for the copies that are made all at once


def check_sendable(value: Any) -> None:
    """Refuses a tensor, or a result of several, that the protocol would not carry."""
    if sum(array.nbytes for array in arrays_in(value)) > MAX_TENSOR_BYTES:
        raise UsageError(f"a tensor or a result may hold {MAX_TENSOR_BYTES // 2**20} MiB at most")


class Budget:
    """Counts what a file asks for, before it is made."""

    def __init__(self) -> None:
        self.case = self.file = self._text = self._large_bytes = 0

    def start_case(self) -> None:
        self.case = self._large_bytes = 0
        self.spend(VALUE_COST)

    def spend(self, items: int) -> None:
        self.case += items
        if self.case > MAX_CASE_ITEMS:
            raise UsageError(f"a case may hold {MAX_CASE_ITEMS} items at most")
        self.spend_in_file(items)

    def spend_in_file(self, items: int) -> None:
        self.file += items
        if self.file > MAX_FILE_ITEMS:
            raise UsageError(f"a file's cases may hold {MAX_FILE_ITEMS} items at most")

    @contextmanager
    def reference_work(self) -> Iterator[None]:
        """Each step that the reference takes inside counts as an item."""
        try:
            with work_limit(MAX_CASE_ITEMS - self.case) as work:
                yield
        except OperatorError:
            raise
        except NotImplementedError:
            raise UsageError(
                f"a case may hold {MAX_CASE_ITEMS} items at most, and each of the reference's "
                "steps counts as one"
            ) from None
        self.spend(work.spent)

    def spend_on_copies(self, characters: int) -> None:
        self._text += characters
        if self._text > MAX_COPIED_TEXT:
            raise UsageError(f"`many` may copy {MAX_COPIED_TEXT} characters of a file at most")

    def spend_in_backend(self, size_in_bytes: int) -> None:
        self._large_bytes += size_in_bytes
        if self._large_bytes > MAX_LARGE_BYTES:
            raise UsageError(f"a large case may hold {MAX_LARGE_BYTES // 2**30} GiB at most")
