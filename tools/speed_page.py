"""Rewrites the figures of docs/speed.md: `python -m tools.speed_page RUN.json...`.

Of several runs, as in several environments, each row comes from the one where our lead is least.
"""

import json
import sys
from pathlib import Path

from oarlock_conformance.bench.chart import draw
from oarlock_conformance.bench.ratios import Race, duration, mean_speed_ups, read_races
from oarlock_conformance.bench.workloads import BENCHMARKS
from tools.pages import DOCS, table, write_part


def ratio(value: float, floor: float = 1) -> str:
    return f"{value:.2f}x" if value >= floor else f"**{value:.2f}x**"


def cells(race: Race) -> list[str]:
    limit = f"{race.over_limit:.2f}x" if race.over_limit else ""
    return [
        duration(race.seconds("ours")),
        race.fastest_peer.contender,
        ratio(race.speed_up),
        limit,
    ]


def main(paths: list[Path]) -> None:
    races: dict[tuple[str, str, int], Race] = {}
    for race in (race for path in paths for race in read_races(path)):
        key = race.op, race.workload, race.threads
        races[key] = min(race, races.get(key, race), key=lambda each: each.speed_up)
    counts = sorted({race.threads for race in races.values()})
    labels = [f"{count} thread{'s' * (count > 1)}" for count in counts]
    means, page = mean_speed_ups(races.values()), DOCS / "speed.md"

    targets = {op: BENCHMARKS[op].target for op, _ in means}
    summary = [
        (op, f"{target}x", *(ratio(means[op, n], target) for n in counts))
        for op, target in targets.items()
    ]
    write_part(page, "means", table(["Operator", "Target", *labels], summary))
    rows = [
        (op, workload, *(cell for n in counts for cell in cells(races[op, workload, n])))
        for op, workload in dict.fromkeys(key[:2] for key in races)
    ]
    headings = [h for label in labels for h in (label, "Fastest peer", "Speed-up", "Over limit")]
    write_part(page, "workloads", table(["Operator", "Workload", *headings], rows))
    runs = []
    for run in (json.loads(path.read_bytes()) for path in paths):
        cpu, versions = run["machine_info"]["cpu"], run["benchmarks"][0]["extra_info"]["versions"]
        software = ", ".join(f"{name} {version}" for name, version in versions.items())
        runs.append(f"- {cpu['brand_raw']}, {cpu['count']} cores: {software}")
    write_part(page, "runs", "\n".join(runs))
    draw([*races.values()], DOCS / "speed.png")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
