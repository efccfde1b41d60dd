"""The report in the terminal."""

import io
import math
import os
import signal
import sys
import textwrap
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO, cast

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from oarlock_conformance.describe import counted, listing, one_line
from oarlock_conformance.faults.grouping import grouped
from oarlock_conformance.faults.symptoms import Symptom, symptom_of
from oarlock_conformance.reports.tally import (
    Tally,
    by_backend,
    by_operator,
    count_of,
    outcome,
    title_of,
    worst_first,
)
from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.messages import gist, without_numbers
from oarlock_conformance.run.results import BackendInfo, Fault, Report, Result

if TYPE_CHECKING:
    from rich.progress import Progress

SHOWN_REASONS = 8
LOG_SECONDS = 5  # between two lines of progress, where none can be redrawn


def new_console(file: TextIO | None = None) -> Console:
    """One that takes all text literally, since some of it comes from backends."""
    return Console(file=file, markup=False, emoji=False, highlight=False)


class _Tolerant:
    """A stream that notes its failure and does not raise it, so that reports are still written."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream or io.StringIO()  # None, if the process started with it closed
        self.error: OSError | None = None

    def write(self, text: str) -> None:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            self.error = error
            with Path(os.devnull).open("wb") as nowhere:  # or Python flushes it again at exit
                os.dup2(nowhere.fileno(), self._stream.fileno())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class Screen:
    """Where a run shows itself: text on standard output, and progress on standard error."""

    def __init__(self, on_stderr: bool = False) -> None:
        self._errors = _Tolerant(sys.stderr)
        self._output = self._errors if on_stderr else _Tolerant(sys.stdout)
        self._console = new_console(cast(TextIO, self._output))
        self._bar: Progress | None = None
        self._announced: set[Symptom] = set()

    @property
    def error(self) -> OSError | None:
        """Why the text no longer reaches anyone, as when a pipe is closed."""
        return self._output.error

    @property
    def status(self) -> int:
        """The exit status for that: for a closed pipe, the one that a shell gives."""
        if isinstance(self.error, BrokenPipeError):
            return 128 + signal.SIGPIPE
        return 2 if self.error else 0

    @contextmanager
    def progress(self, description: str, total: int) -> Iterator[Callable[[], None]]:
        """Gives the function that counts one step."""
        if total <= 1:
            yield lambda: None
            return
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn  # slow

        console = new_console(cast(TextIO, self._errors))
        columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
        with Progress(*columns, console=console, transient=console.is_terminal) as bar:
            task = bar.add_task(description, total=total)
            self._bar = bar if console.is_terminal else None
            try:
                yield lambda: bar.advance(task)
            finally:
                self._bar = None

    @contextmanager
    def activity(self) -> Iterator[Callable[[str], None]]:
        """Gives the function that tells what is going on, for work of unknown length."""
        console, shown = new_console(cast(TextIO, self._errors)), -math.inf
        if console.is_terminal:
            with console.status("") as status:
                yield lambda text: status.update(Text(text))
            return

        def log(text: str) -> None:
            nonlocal shown
            if time.monotonic() > shown + LOG_SECONDS:
                shown = time.monotonic()
                self._errors.write(f"{text}\n")

        yield log

    def say(self, text: str, style: str = "") -> None:
        self._console.print(text, style=style, soft_wrap=True)

    def complain(self, text: str) -> None:
        self._errors.write(f"oarlock: {text}\n")

    def announce(self, result: Result) -> None:
        """A line at the first failure of each sort, for whoever is waiting."""
        if (symptom := symptom_of(result)) in self._announced:
            return
        self._announced.add(symptom)
        if self._bar:  # it would be drawn over the text
            self._bar.stop()
        self.say(f"{result.verdict}: {result.title}", "dim")
        if self._bar:
            self._bar.start()

    def show_faults(self, faults: Sequence[Fault], heading: str = "") -> None:
        if faults:
            order = ", the most serious first" * (len(faults) > 1)
            self.say(
                "\n" * bool(self._announced) + f"{heading}{counted(len(faults), 'fault')}{order}\n",
                "bold",
            )
        for number, fault in enumerate(faults, 1):
            self.say(f"{number}. {title_of(fault)}", "bold red")
            self.say(explain_fault(fault) + "\n")

    def show_summary(self, report: Report) -> None:
        new = [fault for fault in report.faults if not fault.known]
        self.show_faults(new)
        # These fail the run only by departing from a known-failure file.
        others = (each for each in report.results if each.surprise and not is_failure(each.verdict))
        for (verdict, surprise), results in grouped(
            others, lambda r: (r.verdict, r.surprise)
        ).items():
            self.say(f"{verdict}: {listing([each.title for each in results])}", "bold")
            self.say(_labelled([("new", surprise or ""), ("detail", results[0].detail)]) + "\n")
        for backend in report.backends:
            _show_backend(self._console, report, backend)
        if len(report.backends) > 1:
            self._console.print(_table("backend", worst_first(by_backend(report))))
            self._console.print()
        for note in report.notes:
            self.say(note)
        if len(new) > 1:
            self.say(f"Fix first: {title_of(new[0])}")
        if report.update:
            self.say(f"If {one_line(report.known_file)} is to expect this run: {report.update}")
        self.show_outcome(report)

    def show_outcome(self, report: Report) -> None:
        total, style = Tally(report.results), "bold red" if report.fails else "bold green"
        for reason in [*total.reasons().values(), *report.problems]:
            self.say("- " + reason.replace("\n", "\n  "), "red")
        self.say(f"The run {outcome(report)}: {total}{'; incomplete' * report.incomplete}", style)


def explain(result: Result) -> str:
    return _labelled(result.explanation())


def explain_fault(fault: Fault) -> str:
    """By its smallest case."""
    first = fault.results[0]
    heading = f"{first.verdict}: {first.title} ({first.level}, on {first.backend})"
    return f"{heading}\n{_labelled(fault.explanation())}"


def _labelled(lines: list[tuple[str, str]]) -> str:
    return "\n".join(
        f"  {label:<9}" + textwrap.indent(text, " " * 11).lstrip() for label, text in lines if text
    )


def _show_backend(console: Console, report: Report, backend: BackendInfo) -> None:
    name = f"{backend.name} {backend.version}".strip()
    heading = f"{name}, profile {backend.profile}{', strict' * backend.strict}"
    if faults := [fault for fault in report.faults if fault.backend == backend.name]:
        heading += f": {count_of(faults)}"
    console.print(heading, style="bold", soft_wrap=True)
    operators = by_operator(report.results, backend.name)
    # Only an operator with something to tell gets a row.
    clean = [op for op, tally in operators.items() if tally.passed == tally.total and not tally.new]
    absent = [op for op, tally in operators.items() if tally.is_absent]
    if rows := {op: tally for op, tally in operators.items() if op not in clean + absent}:
        console.print(_table("operator", worst_first(rows)))
    for label, ops in [("all pass", clean), ("all unsupported", absent)]:
        if ops:
            console.print(Padding(f"{label}: {', '.join(ops)}", (0, 1), expand=False))
    unsupported = (
        result
        for result in report.results
        if result.backend == backend.name and result.verdict == "unsupported"
    )
    alike = grouped(unsupported, lambda each: without_numbers(each.detail.partition("\n")[0]))
    reasons = Counter({_reason(results): len(results) for results in alike.values()})
    for reason, count in reasons.most_common(SHOWN_REASONS):
        console.print(f" {count} unsupported: {reason}", style="dim", soft_wrap=True)
    if rest := reasons.most_common()[SHOWN_REASONS:]:
        count, others = sum(count for _, count in rest), counted(len(rest), "other reason")
        console.print(f" {count} unsupported: for {others}, which the reports hold", style="dim")
    console.print()


def _reason(alike: list[Result]) -> str:
    lines = dict.fromkeys(each.detail.partition("\n")[0] for each in alike)
    return gist(next(iter(lines))) + ", and the like" * (len(lines) > 1)


def _table(subject: str, rows: dict[str, Tally]) -> Table:
    table = Table(box=None)
    table.add_column(subject, overflow="fold")
    for heading in ("pass", "fail", "unsupported"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    for name, tally in rows.items():
        counts = map(str, (tally.passed, tally.failed, tally.unsupported))
        table.add_row(name, *counts, tally.note(), style="red" if tally.failing else "")
    return table
