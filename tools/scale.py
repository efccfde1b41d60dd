"""Times each operator's largest workload at 10 and 20 times its size: `python -m tools.scale`."""

import timeit
import tracemalloc
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import oarlock
from oarlock_conformance.bench.workloads import BENCHMARKS, WORKLOADS, Workload
from oarlock_conformance.worker.wire import arrays_in
from oarlock_reference.catalogue import OPERATORS
from tools.pages import DOCS, table, write_part

SCALES = 1, 10, 20
SECONDS, FEWEST_CALLS, MOST_CALLS = 0.3, 3, 100  # for one time


class Cost(NamedTuple):
    seconds: float
    input_bytes: int
    result_bytes: int
    other_bytes: int  # the peak beyond those two


def bytes_in(value: Any) -> int:
    return sum(array.nbytes for array in arrays_in(value))


def bytes_moved(workload: Workload) -> int:
    args = workload.args()
    return bytes_in([args, getattr(oarlock, workload.op)(**args)])


def measure(workload: Workload, scale: int) -> Cost:
    call = partial(getattr(oarlock, workload.op), **workload.args(scale))
    tracemalloc.start()
    result = call()
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    result_bytes = bytes_in(result)
    del result
    times: list[float] = []
    while len(times) < FEWEST_CALLS or (len(times) < MOST_CALLS and sum(times) < SECONDS):
        times.append(timeit.timeit(call, number=1))
    return Cost(min(times), bytes_in(call.keywords), result_bytes, peak - held)


def row(op: str) -> list[str]:
    workload = max((each for each in WORKLOADS if each.op == op), key=bytes_moved)
    usual, tenfold, _ = costs = [measure(workload, scale) for scale in SCALES]
    if (
        tenfold.input_bytes < 2 * usual.input_bytes
        and tenfold.result_bytes < 9 * usual.result_bytes
    ):
        raise ValueError(f"{op} {workload.name} does not grow with its scale")
    return [
        op,
        f"{tenfold.input_bytes / 1e6:.0f} MB",
        f"{tenfold.result_bytes / 1e6:.0f} MB",
        *(f"{larger.seconds / smaller.seconds:.1f}x" for smaller, larger in pairwise(costs)),
        ", ".join(f"{cost.other_bytes / 1e3:.0f}" for cost in costs),
    ]


def main() -> None:
    oarlock.set_num_threads(1)
    rows = []
    for op in filter(OPERATORS.__contains__, BENCHMARKS):
        rows.append(row(op))
        print(*rows[-1], sep=" | ", flush=True)
    sizes, times = ("Inputs at 10x", "Result at 10x"), ("Time, 1x to 10x", "10x to 20x")
    headings = "Operator", *sizes, *times, "Other memory at 1x, 10x, 20x, in kB"
    write_part(DOCS / "speed" / "scale.md", "scale", table(headings, rows))


if __name__ == "__main__":
    main()
