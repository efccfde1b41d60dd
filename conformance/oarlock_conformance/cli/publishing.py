"""What `check` and `verify` do with a report: write it in every kind, whatever cuts them short."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from oarlock_conformance.cli.interrupts import Interrupts
from oarlock_conformance.describe import printable
from oarlock_conformance.files import (
    UsageError,
    as_usage_error,
    is_stream,
    standard_descriptor,
    write_text,
)
from oarlock_conformance.run.results import Report

if TYPE_CHECKING:
    from oarlock_conformance.reports.terminal import Screen


class Publisher:
    def __init__(
        self, report: Report, reports: dict[str, Path], others: Sequence[Path | None] = ()
    ) -> None:
        """`reports` has each path by its kind. `others` are the command's other outputs."""
        report.started = datetime.now(UTC).isoformat(timespec="seconds")
        self.report, self._reports, self._others = report, reports, others
        self._interrupts = Interrupts()
        self.has_error = False  # one that gives exit status 2

    @cached_property
    def screen(self) -> "Screen":
        from oarlock_conformance.reports.terminal import Screen  # loads while the backend starts

        # A document that goes to standard output has that to itself.
        outputs = filter(None, [*self._others, *self._reports.values()])
        return Screen(on_stderr=1 in map(standard_descriptor, outputs))

    def run(self, work: Callable[[], None], settle: Callable[[], None]) -> int:
        """A signal ends `work`, but not `settle`. Gives the exit status."""
        report = self.report
        with self._interrupts as interrupts:
            try:
                with interrupts.allowed():
                    work()
            except KeyboardInterrupt:
                report.mark_incomplete(interrupts.reason)
            except (UsageError, MemoryError) as error:
                if not report.results:
                    raise
                self.fail(as_usage_error(error))  # as when a later backend cannot start
            settle()
            self._publish()
        if not report.fails:
            return 0
        return interrupts.status or self.screen.status or (2 if self.has_error else 1)

    def note_lost_output(self) -> None:
        if self.screen.error and not self.report.incomplete:
            reason = f"its output cannot be written: {self.screen.error.strerror}"
            self.report.mark_incomplete(reason)
            self.screen.complain(self.report.problems[-1])

    def _note_late_faults(self) -> None:
        self.note_lost_output()
        if self._interrupts.received and not self.report.incomplete:
            self.report.mark_incomplete(self._interrupts.reason)

    def fail(self, error: UsageError) -> None:
        self.has_error = True
        self.report.mark_incomplete(str(error))
        self.screen.complain(printable(str(error)))

    def _publish(self) -> None:
        """Files come first, since a reader of the terminal or of a stream can hold a write up."""
        files = {kind: path for kind, path in self._reports.items() if not is_stream(path)}
        streams = {kind: path for kind, path in self._reports.items() if kind not in files}
        self._note_late_faults()
        problems = self.report.problems
        in_files = len(problems)
        files = self._write_reports(files)
        self.screen.show_summary(self.report)
        on_screen = len(problems)
        self._note_late_faults()
        self._write_reports(streams)
        self._note_late_faults()
        # What was written before a fault must not read as if all went well.
        if len(problems) > in_files:
            self._write_reports(files)
        if len(problems) > on_screen:
            self.screen.show_outcome(self.report)

    def _write_reports(self, reports: dict[str, Path]) -> dict[str, Path]:
        """Returns those that were written."""
        written = {}
        for kind, path in reports.items():
            from oarlock_conformance.reports.documents import render  # slow to load

            try:
                write_text(path, render(kind, self.report))
                written[kind] = path
            except UsageError as error:
                self.fail(error)
        return written
