"""Draws the speed-ups, and below them the times of the operators that only copy."""

from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from oarlock_conformance.bench.ratios import OVER_COPY, SPEED_UP, Race, threads_text

MOST_WORKLOADS = 24  # beyond which a row is an operator
TICKS = [0.01, 0.03, 0.1, 0.2, 0.5, 1, 1.5, 2, 3, 5, 10, 20, 50, 100]
Rows = dict[str, list[Race]]


def draw(races: Sequence[Race], path: Path) -> None:
    by_op = len({(race.op, race.workload) for race in races}) > MOST_WORKLOADS
    panels: dict[bool, Rows] = {}
    for race in sorted(races, key=lambda each: each.only_copies):
        row = race.op if by_op else f"{race.op}  {race.workload}"
        panels.setdefault(race.only_copies, {}).setdefault(row, []).append(race)
    heights = [len(rows) for rows in panels.values()]
    figure = Figure((9, 0.9 + 0.5 * len(panels) + 0.27 * sum(heights)), layout="constrained")
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
    counts = sorted({race.threads for race in races})
    for axes, (only_copies, rows) in zip(grid.flat, panels.items()):
        _draw_panel(axes, rows, counts, only_copies, by_op)
    figure.legend(
        *grid[0, 0].get_legend_handles_labels(),
        title="A dot is a workload, and a diamond the geometric mean" if by_op else None,
        loc="outside upper right",
        ncols=4,
        frameon=False,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)


def _draw_panel(axes: Axes, rows: Rows, counts: list[int], only_copies: bool, by_op: bool) -> None:
    def ratio(race: Race) -> float:
        return 1 / race.speed_up if only_copies else race.speed_up

    for number, threads in enumerate(counts):
        colour, shift = f"C{number}", 0.8 * ((number + 0.5) / len(counts) - 0.5)
        axes.scatter([], [], 30, colour, label=threads_text(threads))
        for position, races in enumerate(rows.values()):
            ratios, y = [ratio(race) for race in races if race.threads == threads], position + shift
            axes.scatter(ratios, [y] * len(ratios), 14 if by_op else 30, colour, lw=0, zorder=3)
            if by_op and ratios:
                axes.scatter(geometric_mean(ratios), y, 34, colour, marker="D", ec="k", zorder=4)
    ratios = [ratio(race) for races in rows.values() for race in races]
    low, high = min(0.8, 0.9 * min(ratios)), max(2, 1.1 * max(ratios))
    axes.set(xscale="log", xlabel=f"{OVER_COPY}: less is better" if only_copies else SPEED_UP)
    axes.set_xticks(TICKS, [f"{tick:g}x" for tick in TICKS])
    axes.set_yticks(range(len(rows)), [*rows], fontsize=9, parse_math=False)
    axes.set(xlim=(low, high), ylim=(len(rows) - 0.5, -0.5))
    for position in range(1, len(rows), 2):
        axes.axhspan(position - 0.5, position + 0.5, color="0.95", lw=0, zorder=0)
    if not only_copies:
        axes.axvspan(low, 1, color="tab:red", alpha=0.12, lw=0, label="a peer is faster")
    axes.axvline(1, color="0.3", lw=0.8)
    axes.minorticks_off()
    axes.grid(axis="x", color="0.85")
