"""Rewrites the figures of the speed pages and the README: `python -m tools.speed_page RUN.json...`.

Of several runs, as in several environments, each row comes from the one where our lead is least.
"""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from oarlock_conformance.bench.chart import draw
from oarlock_conformance.bench.ratios import (
    OVER_COPY,
    Race,
    duration,
    mean_speed_ups,
    read_races,
    threads_text,
)
from oarlock_reference.catalogue import OPERATORS
from tools.pages import DOCS, table, write_part

HEADLINES = [
    "gather_tree",
    "sequence_enumerate",
    "assign_pos",
    "concat",
    "transpose",
    "topk",
    "hash",
]
HEADLINES += ["where", "embedding_grad"]
SUMMARY = [*HEADLINES, "expand_v2", "gather", "scatter_nd_add", "fused_embedding_seq_pool"]
SUMMARY += ["masked_select", "nonzero", "argmax", "max", "cast", "less_than"]


def speed_up_text(value: float) -> str:
    return f"{value:.2f}x" if value >= 1 else f"**{value:.2f}x**"


def speed_up_cells(race: Race) -> list[str]:
    library, _, way = race.rival.contender.partition(" ")
    peer = f"{library} {way}" if library == "paddle" else library + " idiom" * ("idiom" in way)
    return [duration(race.ours), peer, speed_up_text(race.speed_up)]


def copy_cells(race: Race) -> list[str]:
    return [duration(race.ours), f"{1 / race.speed_up:.2f}x"]


def headline_table(races: Sequence[Race]) -> str:
    ops = [op for op in HEADLINES if any(race.op == op for race in races)]
    groups = {"The frameworks": [race.among_frameworks for race in races], "The best of all": races}
    rows = [
        [name, *(f"{mean_speed_ups(own)[op, 1]:.1f}x" for op in ops)]
        for name, own in groups.items()
    ]
    return table(["Over", *ops], rows)


def means_table(races: Sequence[Race]) -> str:
    means, counts = mean_speed_ups(races), sorted({race.threads for race in races})
    frameworks = mean_speed_ups(race.among_frameworks for race in races)
    rows = [
        (
            op,
            speed_up_text(frameworks[op, 1]),
            *(speed_up_text(means[op, count]) for count in counts),
            speed_up_text(min(race.speed_up for race in races if race.op == op)),
        )
        for op in dict.fromkeys(race.op for race in races)
    ]
    over_all = [f"All, {threads_text(count)}" for count in counts]
    return table(["", "Frameworks, 1 thread", *over_all, "All, worst workload"], rows)


def workloads_table(
    races: Sequence[Race], cells: Callable[[Race], list[str]], *after_time: str
) -> str:
    """A row has the `cells` of each thread count, and an operator is named in its first row."""
    by_key = {(race.op, race.workload, race.threads): race for race in races}
    counts, rows, last_op = sorted({race.threads for race in races}), [], ""
    for op, workload in dict.fromkeys(key[:2] for key in by_key):
        figures = [cell for count in counts for cell in cells(by_key[op, workload, count])]
        rows.append([op * (op != last_op), workload, *figures])
        last_op = op
    headings = [heading for count in counts for heading in (threads_text(count), *after_time)]
    return table(["Operator", "Workload", *headings], rows)


def run_line(path: Path) -> str:
    run = json.loads(path.read_bytes())
    cpu, versions = run["machine_info"]["cpu"], run["benchmarks"][0]["extra_info"]["versions"]
    software = ", ".join(f"{name} {version}" for name, version in versions.items())
    return f"- {cpu['brand_raw']}, {cpu['count']} cores: {software}"


def main(paths: Sequence[Path], docs: Path = DOCS) -> None:
    least: dict[tuple[str, str, int], Race] = {}
    for race in (race for path in paths for race in read_races(path)):
        key = race.op, race.workload, race.threads
        least[key] = min(race, least.get(key, race), key=lambda each: each.speed_up)
    raced = [race for race in least.values() if not race.only_copies]
    copies = [race for race in least.values() if race.only_copies]
    parts = {
        ("../README.md", "speed"): headline_table(raced),
        ("speed.md", "summary"): means_table([race for race in raced if race.op in SUMMARY]),
        ("speed.md", "jobs"): means_table([race for race in raced if race.op not in OPERATORS]),
        ("speed.md", "runs"): "\n".join(map(run_line, paths)),
        ("speed/operators.md", "means"): means_table(raced),
        ("speed/workloads.md", "workloads"): workloads_table(
            raced, speed_up_cells, "Fastest peer", "Speed-up"
        ),
        ("speed/workloads.md", "copies"): workloads_table(
            copies, copy_cells, OVER_COPY.capitalize()
        ),
    }
    for (page, name), text in parts.items():
        write_part(docs / page, name, text)
    draw([*least.values()], docs / "speed" / "chart.png")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
