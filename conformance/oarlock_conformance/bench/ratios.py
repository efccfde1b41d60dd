"""Reads pytest-benchmark's JSON into speed-ups. Every ratio is between two times of one run."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

SPEED_UP, OVER_COPY = "speed-up over the fastest peer", "time over a plain copy"
RIVALS = {"peer", "recycling peer", "specialist", "copy"}


class Timing(NamedTuple):
    contender: str
    role: str
    seconds: float  # of its fastest round: on a shared machine, noise only ever adds time


@dataclass(frozen=True)
class Race:
    op: str
    workload: str
    threads: int
    timings: Sequence[Timing]

    def speed_up_over(self, other: Timing) -> float:
        return other.seconds / self.ours

    @property
    def ours(self) -> float:
        return next(timing.seconds for timing in self.timings if timing.role == "ours")

    @property
    def rival(self) -> Timing:
        """The fastest peer, or the plain copy."""
        rivals = [timing for timing in self.timings if timing.role in RIVALS]
        return min(rivals, key=lambda timing: timing.seconds)

    @property
    def speed_up(self) -> float:
        return self.speed_up_over(self.rival)

    @property
    def among_frameworks(self) -> "Race":
        return replace(self, timings=[each for each in self.timings if each.role != "specialist"])

    @property
    def only_copies(self) -> bool:
        """No speed-up is claimed, and its inverse is shown: our time over a plain copy's."""
        return self.rival.role == "copy"


def read_races(path: Path) -> list[Race]:
    """The races in which both our kernel and a rival gave the right result."""
    timings: dict[tuple[str, str, int], dict[str, Timing]] = defaultdict(dict)
    for benchmark in json.loads(path.read_bytes())["benchmarks"]:
        info = benchmark["extra_info"]
        timing = Timing(info["contender"], info["role"], benchmark["stats"]["min"])
        race = timings[info["op"], info["workload"], info["threads"]]
        race[timing.contender] = min(timing, race.get(timing.contender, timing))
    return [
        Race(*key, [*entries.values()])
        for key, entries in timings.items()
        if "ours" in (roles := {timing.role for timing in entries.values()}) and roles & RIVALS
    ]


def mean_speed_ups(races: Iterable[Race]) -> dict[tuple[str, int], float]:
    """Geometric means, by operator and thread count."""
    speed_ups = defaultdict(list)
    for race in races:
        speed_ups[race.op, race.threads].append(race.speed_up)
    return {key: geometric_mean(values) for key, values in speed_ups.items()}


def duration(seconds: float) -> str:
    for unit, size in [("µs", 1e-6), ("ms", 1e-3)]:
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s"


def threads_text(count: int) -> str:
    return f"{count} thread{'s' * (count > 1)}"
