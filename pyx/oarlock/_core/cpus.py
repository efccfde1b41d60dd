"""How many threads the process's surroundings allow."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath


def cpus_allowed(root: Path = Path("/")) -> float:
    """The least of OMP_NUM_THREADS and every CPU quota over this process. Infinite with none."""
    outermost = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    # The variable is not ours, so a value that OpenMP would reject is passed over.
    asked = int(outermost) if outermost.isdecimal() else 0
    return min([asked or math.inf, *_quotas(root)])


def _quotas(root: Path) -> Iterator[int]:
    """Those of the process's control groups and of their ancestors, in whole CPUs."""
    for folder, files in _cpu_groups(root):
        with suppress(OSError, ValueError):  # a group with no quota has no such file, or says "max"
            words = [word for name in files for word in (folder / name).read_text().split()]
            quota, period = map(int, words)
            if quota > 0:
                yield math.ceil(quota / period)


def _cpu_groups(root: Path) -> Iterator[tuple[Path, list[str]]]:
    memberships = root / "proc/self/cgroup"
    with suppress(OSError):
        for line in os.fsdecode(memberships.read_bytes()).splitlines():
            _, controllers, path = line.split(":", 2)
            group = PurePosixPath(path.lstrip("/"))
            for each in (group, *group.parents):
                if not controllers:
                    yield root / "sys/fs/cgroup" / each, ["cpu.max"]
                elif "cpu" in controllers.split(","):  # version 1
                    files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
                    yield root / "sys/fs/cgroup/cpu" / each, files
