"""Draws the speed-ups."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from oarlock_conformance.bench.ratios import Race


def draw(races: Sequence[Race], path: Path) -> None:
    rows = list(dict.fromkeys((race.op, race.workload) for race in races))
    figure = Figure(figsize=(10, 1.4 + 0.2 * len(rows)), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="speed-up over the fastest peer")
    for threads, marker in zip(sorted({race.threads for race in races}), "oDs^v" * 13):
        own = [race for race in races if race.threads == threads]
        positions = [rows.index((race.op, race.workload)) for race in own]
        label = f"{threads} thread{'s' * (threads > 1)}"
        axes.scatter(
            [race.speed_up for race in own], positions, 22, marker=marker, label=label, zorder=3
        )
    for position, (op, _) in enumerate(rows):
        if position and op != rows[position - 1][0]:
            axes.axhline(position - 0.5, color="0.6", linewidth=0.7)
    speed_ups = [race.speed_up for race in races]
    low, high = min(0.8, 0.9 * min(speed_ups)), max(2, 1.2 * max(speed_ups))
    ticks = [0.2, 0.5, 1, 1.5, 2, 3, 5, 10, 20, 50, 100]
    axes.set_xticks(ticks, [f"{tick:g}x" for tick in ticks])
    axes.set_yticks(range(len(rows)), [f"{op}  {workload}" for op, workload in rows], fontsize=8)
    axes.set(xlim=(low, high), ylim=(len(rows) - 0.5, -0.5))
    axes.axvspan(low, 1, color="tab:red", alpha=0.1, label="a peer is faster")
    axes.minorticks_off()
    axes.grid(color="0.92")
    figure.legend(loc="outside upper right", ncols=4, frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)
