"""Times each largest workload at ten times its size, for docs/speed.md: `python -m tools.scale`."""

import timeit
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import oarlock
from oarlock_conformance.bench.contenders import (
    LIMIT_BYTES,
    function_of,
    memory_limit,
    takes_out,
)
from oarlock_conformance.bench.workloads import BENCHMARKS, WORKLOADS, Workload
from oarlock_conformance.worker.wire import arrays_in
from oarlock_reference.catalogue import OPERATORS
from tools.pages import DOCS, table, write_part


def seconds(call: Callable[[], Any]) -> float:
    return min(timeit.repeat(call, number=1, repeat=9))


def call_at(workload: Workload, scale: int) -> partial[Any]:
    return partial(function_of(oarlock, workload.op), **workload.args(scale))


def bytes_moved(workload: Workload) -> int:
    call = call_at(workload, 1)
    return sum(array.nbytes for array in arrays_in([call.keywords, call()]))


def measure(workload: Workload, scale: int) -> tuple[float, int, int, float | None]:
    """Its time, its result's bytes, its other bytes, and with `out=` its time over the limit's."""
    call = call_at(workload, scale)
    tracemalloc.start()
    results = arrays_in(call())
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    over_limit = None
    if takes_out(call.func) and results[0].nbytes >= LIMIT_BYTES:
        read = sum(array.nbytes for array in arrays_in(call.keywords))
        limit = memory_limit(read, results[0].nbytes, 1).call
        over_limit = seconds(partial(call, out=results[0])) / seconds(limit)
    return seconds(call), held, peak - held, over_limit


def main() -> None:
    oarlock.set_num_threads(1)
    rows = []
    for op in filter(OPERATORS.__contains__, BENCHMARKS):
        workload = max((each for each in WORKLOADS if each.op == op), key=bytes_moved)
        usual, doubled = seconds(call_at(workload, 1)), seconds(call_at(workload, 20))
        time, held, extra, over_limit = measure(workload, 10)
        sizes = f"{held / 1e6:.0f} MB", f"{extra / 1e3:.0f} kB"
        limit = f"{over_limit:.2f}x" if over_limit else ""
        rows.append((op, *sizes, f"{time / usual:.1f}x", f"{doubled / time:.1f}x", limit))
    headings = "Operator", "Result", "Other memory", "1x to 10x", "10x to 20x", "Over limit"
    write_part(DOCS / "speed.md", "scale", table(headings, rows))


if __name__ == "__main__":
    main()
