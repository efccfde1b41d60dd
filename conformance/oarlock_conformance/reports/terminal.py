"""The report in the terminal."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from rich.console import Console
from rich.table import Table

from oarlock_conformance.reports.tally import Tally, by_operator
from oarlock_conformance.run.results import BackendInfo, Report, Result

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")


def new_console(stderr: bool = False) -> Console:
    """One that takes all text literally, since some of it comes from backends."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def new_progress() -> "Progress":
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn  # slow to load

    console = new_console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        console=console,
        transient=console.is_terminal,
    )


def with_progress(items: Sequence[Item], description: str) -> Iterator[Item]:
    if len(items) <= 1:
        yield from items
        return
    with new_progress() as progress:
        yield from progress.track(items, description=description)


def explain(result: Result) -> str:
    return "\n".join(
        f"  {label:<9}" + textwrap.indent(text, " " * 11).lstrip()
        for label, text in result.explanation()
    )


def show_result(console: Console, result: Result) -> None:
    heading = f"{result.verdict}: {result.id} ({result.level}, on {result.backend})"
    console.print(heading, style="bold red", soft_wrap=True)
    console.print(explain(result) + "\n", soft_wrap=True)


def show_report(console: Console, report: Report, notes: Sequence[str] = ()) -> None:
    for result in report.results:
        if result.fails_run:
            show_result(console, result)
    for backend in report.backends:
        _show_summary(console, report, backend)
    for note in notes:
        console.print(note, soft_wrap=True)
    for problem in report.problems:
        console.print(problem, style="bold red", soft_wrap=True)
    total = Tally(report.results)
    line = f"{total.passed} passed, {total.failed} failed, {total.unsupported} unsupported"
    line += f"; {total.known} of the failures are known" if total.known else ""
    surprises = sum(bool(result.surprise) for result in report.results)
    line += f"; {surprises} not as the known-failure file says" if surprises else ""
    console.print(line, style="bold red" if report.fails else "bold green", soft_wrap=True)


def _show_summary(console: Console, report: Report, backend: BackendInfo) -> None:
    name = f"{backend.name} {backend.version}".strip()
    console.print(f"{name}, profile {backend.profile}{', strict' * backend.strict}", style="bold")
    table = Table(box=None)
    table.add_column("operator", no_wrap=True)
    for heading in ("pass", "fail", "unsupported"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column()
    for op, tally in by_operator(report.results, backend.name).items():
        counts = map(str, (tally.passed, tally.failed, tally.unsupported))
        table.add_row(op, *counts, tally.note(), style="red" if tally.failed > tally.known else "")
    console.print(table)
    reasons = Counter(
        result.detail.partition("\n")[0]
        for result in report.results
        if result.backend == backend.name and result.verdict == "unsupported"
    )
    for reason, count in reasons.most_common(5):
        console.print(
            f" {count} unsupported: {reason}", style="dim", no_wrap=True, overflow="ellipsis"
        )
    console.print()
