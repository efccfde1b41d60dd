"""Reads pytest-benchmark's JSON into speed-ups. Every ratio is between two times of one run."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple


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

    def seconds(self, role: str) -> float | None:
        return next((timing.seconds for timing in self.timings if timing.role == role), None)

    def speed_up_over(self, other: Timing) -> float:
        ours = self.seconds("ours, out=" if other.role in ("recycling peer", "limit") else "ours")
        return other.seconds / (ours or self.timings[0].seconds)

    @property
    def fastest_peer(self) -> Timing:
        """The one that we lead by least."""
        peers = [timing for timing in self.timings if timing.role.endswith("peer")]
        return min(peers, key=self.speed_up_over)

    @property
    def speed_up(self) -> float:
        return self.speed_up_over(self.fastest_peer)

    @property
    def over_limit(self) -> float | None:
        """Our time as a multiple of the memory limit's."""
        limits = [timing for timing in self.timings if timing.role == "limit"]
        return 1 / self.speed_up_over(limits[0]) if limits else None


def read_races(path: Path) -> list[Race]:
    """The races in which both our kernel and a peer gave the right result."""
    timings: dict[tuple[str, str, int], dict[str, Timing]] = defaultdict(dict)
    for benchmark in json.loads(path.read_bytes())["benchmarks"]:
        info = benchmark["extra_info"]
        timing = Timing(info["contender"], info["role"], benchmark["stats"]["min"])
        race = timings[info["op"], info["workload"], info["threads"]]
        race[timing.contender] = min(timing, race.get(timing.contender, timing))
    races = [Race(*key, [*entries.values()]) for key, entries in timings.items()]
    return [race for race in races if race.seconds("ours") and race.seconds("peer")]


def mean_speed_ups(races: Iterable[Race]) -> dict[tuple[str, int], float]:
    """Geometric means, by operator and thread count."""
    speed_ups = defaultdict(list)
    for race in races:
        speed_ups[race.op, race.threads].append(race.speed_up)
    return {key: geometric_mean(values) for key, values in speed_ups.items()}


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds * 1e6:.3g} µs" if seconds < 0.9995e-3 else f"{seconds * 1e3:.3g} ms"
