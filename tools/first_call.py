"""Times large results on new pages and on reused ones: `python -m tools.first_call`."""

import os
import subprocess
import sys
import timeit
from functools import partial

import oarlock
from oarlock_conformance.bench.ratios import duration
from oarlock_conformance.bench.workloads import WORKLOADS
from tools.pages import DOCS, table, write_part

LARGE = [
    ("gather_tree", "int64 [1024,512,16]"),
    ("sequence_enumerate", "1000 x 900-1100 ids, window 16"),
    ("expand_v2", "float32 [32,807,1] to [32,807,807]"),
    ("transpose", "float32 [8,256,56,56], perm [0,2,3,1]"),
    ("gather", "4096 of [30522,768], axis 0"),
]
PROCESSES, REPEATS = 5, 10


def time_calls(op: str, name: str) -> tuple[float, float]:
    """The first call's time on one thread, and the best of those after it."""
    (workload,) = [each for each in WORKLOADS if (each.op, each.name) == (op, name)]
    oarlock.set_num_threads(1)
    call = partial(getattr(oarlock, op), **workload.args())
    first, *later = timeit.repeat(call, number=1, repeat=1 + REPEATS)
    return first, min(later)


def in_new_processes(op: str, name: str, **environment: str) -> list[float]:
    """The best of each of `time_calls`' two times."""
    command = [sys.executable, "-m", "tools.first_call", op, name]
    run = partial(subprocess.check_output, command, env=os.environ | environment)
    runs = [[*map(float, run().split())] for _ in range(PROCESSES)]
    return [min(times) for times in zip(*runs)]


def main() -> None:
    rows = []
    for op, name in LARGE:
        first, repeated = in_new_processes(op, name)
        _, without_reuse = in_new_processes(op, name, OARLOCK_KEEP_MB="0")
        rows.append([op, name, *map(duration, (first, repeated, without_reuse))])
    headings = "Operator", "Workload", "First call", "Repeated", "Repeated, reuse off"
    write_part(DOCS / "speed.md", "first-call", table(headings, rows))


if __name__ == "__main__":
    if sys.argv[1:]:  # one of the new processes
        print(*time_calls(*sys.argv[1:]))
    else:
        main()
