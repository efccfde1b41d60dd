"""No leak, no overrun and no more memory than the job needs."""

import gc
import sys
import tracemalloc
from contextlib import suppress

import pytest

import oarlock
from oarlock_conformance.bench.contenders import function_of
from oarlock_conformance.bench.workloads import WORKLOADS
from oarlock_conformance.worker.wire import arrays_in, decode
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import Job


@pytest.fixture
def traced():
    tracemalloc.start()
    yield
    tracemalloc.stop()


def test_repeated_calls_leak_neither_memory_nor_references(cases):
    calls = [(getattr(oarlock, c.call), decode({"map": c.args})) for c in cases if not c.large]
    arrays = [array for _, args in calls for array in arrays_in(args)]
    watched = [*arrays, *{id(array.dtype): array.dtype for array in arrays}.values()]

    def repeat(times):
        for function, args in calls * times:
            with suppress(oarlock.OperatorError):
                function(**args)
        gc.collect()
        # Python's attribute cache keeps thousands of the names that error messages look up.
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
        return hash(tuple(map(sys.getrefcount, watched))), tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        counts, memory = repeat(3)
        for _ in range(2):  # a leak shows both times, and a message to pytest's worker only once
            before, (later_counts, memory) = memory, repeat(20)
            if memory - before < 20 * 16:  # the least leak of one case
                break
        else:
            pytest.fail(f"{memory - before} bytes were not freed")
    finally:
        tracemalloc.stop()
    assert later_counts == counts


def room_for_offsets(operator, args):
    """A writer makes every index an offset first, so that a refused call has written nothing."""
    if operator.job not in (Job.WRITE, Job.GRADIENT):
        return 0
    indices = sum(each.size for each in arrays_in([args[n] for n in operator.having("index")]))
    repeated_value = args["value"].itemsize if operator.name == "index_put" else 0
    return indices * (8 + repeated_value)


@pytest.mark.parametrize("op", sorted({each.op for each in WORKLOADS} & OPERATORS.keys()))
def test_extra_memory_is_a_small_part_of_the_job(op, traced):
    args = [each for each in WORKLOADS if each.op == op][-1].args()
    tracemalloc.reset_peak()
    result = function_of(oarlock, op)(**args)
    held, peak = tracemalloc.get_traced_memory()
    assert arrays_in(result)
    assert peak - held < 300_000 + room_for_offsets(OPERATORS[op], args)
