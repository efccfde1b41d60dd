"""Times each largest workload at ten times its size, for docs/speed.md: `python -m tools.scale`."""

import timeit
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import oarlock
from oarlock_conformance.bench.contenders import arrays_in, function_of, memory_limit
from oarlock_conformance.bench.workloads import WORKLOADS, Workload
from tools.pages import DOCS, table, write_part

LARGEST = {
    "gather_tree": "int64 [1024,",
    "expand_v2": "[32,807,1]",
    "expand_v2_grad": "[32,807,1]",
    "concat": "[40,8,",
    "concat_grad": "[40,8,",
    "sequence_enumerate": "window 16",
    "assign_pos": "524288",
    "number_count": "524288",
    "prune_gate_by_capacity": "524288",
    "random_routing": "524288",
    "limit_by_capacity": "2048",
}


def seconds(call: Callable[[], Any]) -> float:
    return min(timeit.repeat(call, number=1, repeat=9))


def call_at(workload: Workload, scale: int) -> partial[Any]:
    return partial(function_of(oarlock, workload.op), **workload.args(scale))


def measure(workload: Workload, scale: int) -> tuple[float, int, int, float | None]:
    """Its time, its result's bytes, its other bytes, and with `out=` its time over the limit's."""
    call = call_at(workload, scale)
    tracemalloc.start()
    results = arrays_in(call())
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    over_limit = None
    if workload.op in ("gather_tree", "sequence_enumerate", "expand_v2", "concat"):
        read = sum(array.nbytes for array in arrays_in(call.keywords))
        limit = memory_limit(read, results[0].nbytes, 1).call
        over_limit = seconds(partial(call, out=results[0])) / seconds(limit)
    return seconds(call), held, peak - held, over_limit


def main() -> None:
    oarlock.set_num_threads(1)
    rows = []
    for op, name in LARGEST.items():
        workload = next(each for each in WORKLOADS if each.op == op and name in each.name)
        usual, doubled = seconds(call_at(workload, 1)), seconds(call_at(workload, 20))
        time, held, extra, over_limit = measure(workload, 10)
        sizes = f"{held / 1e6:.0f} MB", f"{extra / 1e3:.0f} kB"
        limit = f"{over_limit:.2f}x" if over_limit else ""
        rows.append((op, *sizes, f"{time / usual:.1f}x", f"{doubled / time:.1f}x", limit))
    headings = "Operator", "Result", "Other memory", "1x to 10x", "10x to 20x", "Over limit"
    write_part(DOCS / "speed.md", "scale", table(headings, rows))


if __name__ == "__main__":
    main()
