"""Prints a table of workloads for each operator, and then one line an operator."""

from collections import defaultdict
from collections.abc import Sequence
from operator import add

from rich.console import Console
from rich.table import Table
from rich.text import Text

from oarlock_conformance.bench.ratios import (
    OVER_COPY,
    SPEED_UP,
    Race,
    duration,
    mean_speed_ups,
    threads_text,
)
from oarlock_conformance.describe import printable
from oarlock_conformance.reports.terminal import new_console

SHOWN = 20  # rows of a backend's slowest


def show(races: Sequence[Race]) -> None:
    console = _console()
    for op, threads in mean_speed_ups(races):
        console.print(f"\n{op}, {threads_text(threads)}", style="bold")
        console.print(_workloads([r for r in races if (r.op, r.threads) == (op, threads)]))
    for only_copies, title in [(True, OVER_COPY), (False, SPEED_UP)]:
        if chosen := [race for race in races if race.only_copies == only_copies]:
            console.print(f"\n{title.capitalize()}, in geometric mean", style="bold")
            console.print(_summary(chosen))


def show_cases(races: Sequence[Race]) -> None:
    """For each backend, the operators and then the cases on which it loses most time."""
    console = _console()
    rivals = {(each.contender, race.threads) for race in races for each in race.timings}
    for name, threads in sorted(rival for rival in rivals if rival[0] != "oarlock"):
        by_op: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        by_case = {
            f"{race.op}/{race.workload}": [timing.seconds, race.ours]
            for race in races
            for timing in race.timings
            if (timing.contender, race.threads) == (name, threads)
        }
        for case_id, times in by_case.items():
            op = case_id.partition("/")[0]
            by_op[op] = [*map(add, by_op[op], times)]
        console.print(Text(f"\n{printable(name)}, {threads_text(threads)}"), style="bold")
        console.print(_slowest("operator", by_op), "", _slowest("case", by_case), sep="\n")


def _slowest(heading: str, times: dict[str, list[float]]) -> Table:
    table = _table(heading, "its time", "oarlock's", "times as long")
    ranked = sorted(times.items(), key=lambda item: item[1][1] - item[1][0])
    for name, (own, ours) in ranked[:SHOWN]:
        table.add_row(Text(printable(name)), duration(own), duration(ours), f"{own / ours:.2f}x")
    if ranked[SHOWN:]:
        table.add_row(f"and {len(ranked) - SHOWN} more")
    return table


def _console() -> Console:
    console = new_console()
    if not console.is_terminal:
        console.width = 200
    return console


def _workloads(races: Sequence[Race]) -> Table:
    rival = ["plain copy", OVER_COPY] if races[0].only_copies else ["fastest peer", "speed-up"]
    table = _table("workload", "oarlock", *rival, "others")
    for race in races:
        others = [
            f"{timing.contender} {duration(timing.seconds)} ({race.speed_up_over(timing):.2f}x)"
            for timing in race.timings
            if timing.role in ("own", "reference")
        ]
        table.add_row(
            race.workload,
            duration(race.ours),
            f"{race.rival.contender} " * (not race.only_copies) + duration(race.rival.seconds),
            _ratio(race.speed_up, race.only_copies),
            "; ".join(others),
        )
    return table


def _summary(races: Sequence[Race]) -> Table:
    means, only_copies = mean_speed_ups(races), races[0].only_copies
    counts = sorted({race.threads for race in races})
    losses = [] if only_copies else ["losses"]
    frameworks = mean_speed_ups(race.among_frameworks for race in races)
    apart = [f"frameworks only, {threads_text(counts[0])}"] * (frameworks != means)
    table = _table("operator", *map(threads_text, counts), *apart, "worst", *losses)
    for op in dict.fromkeys(race.op for race in races):
        own = [race.speed_up for race in races if race.op == op]
        cells = [_ratio(means[op, n], only_copies) if (op, n) in means else "" for n in counts]
        cells += [_ratio(frameworks[op, counts[0]], False) if cells[0] else "" for _ in apart]
        lost = [f"{sum(speed_up < 1 for speed_up in own)} of {len(own)}" for _ in losses]
        table.add_row(op, *cells, _ratio(min(own), only_copies), *lost)
    return table


def _table(*headings: str) -> Table:
    table = Table(box=None)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    return table


def _ratio(speed_up: float, only_copies: bool) -> Text:
    if only_copies:
        return Text(f"{1 / speed_up:.2f}x")
    return Text(f"{speed_up:.2f}x") if speed_up >= 1 else Text(f"{speed_up:.2f}x LOSS", "red")
