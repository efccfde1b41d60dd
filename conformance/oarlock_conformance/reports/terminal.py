"""The report in the terminal."""

import textwrap
from collections import Counter

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
from rich.table import Table

from oarlock_conformance.reports.tally import Tally, by_operator
from oarlock_conformance.runner import BackendInfo, Report, Result


def new_console(stderr: bool = False) -> Console:
    """One that takes all text literally, since some of it comes from backends."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def new_progress() -> Progress:
    console = new_console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        console=console,
        transient=console.is_terminal,
    )


def explain(result: Result) -> str:
    return "\n".join(
        f"  {label:<9}" + textwrap.indent(text, " " * 11).lstrip()
        for label, text in result.explanation()
    )


def show_result(console: Console, result: Result) -> None:
    heading = f"{result.verdict}: {result.id} ({result.level}, on {result.backend})"
    console.print(heading, style="bold red", soft_wrap=True)
    console.print(explain(result) + "\n", soft_wrap=True)


def show_report(console: Console, report: Report) -> None:
    for result in report.results:
        if result.fails_run:
            show_result(console, result)
    for backend in report.backends:
        _show_summary(console, report, backend)
    for problem in report.problems:
        console.print(problem, style="bold red", soft_wrap=True)
    total = Tally(report.results)
    line = f"{total.passed} passed, {total.failed} failed, {total.unsupported} unsupported"
    line += f"; {total.known} of the failures are known" if total.known else ""
    surprises = sum(bool(result.surprise) for result in report.results)
    line += f"; {surprises} not as the known-failure file says" if surprises else ""
    is_clean = not report.problems and not any(result.fails_run for result in report.results)
    console.print(line, style="bold green" if is_clean else "bold red", soft_wrap=True)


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
