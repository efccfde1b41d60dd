"""No short call keeps the reference busy for long."""

import pytest

from oarlock_reference.catalogue import OPERATORS

# A limit on CPU time, and no timing: each stall that this holds off took minutes or hours.
HOSTILE = """
import resource, sys
from contextlib import suppress
from itertools import product
import numpy as np, oarlock_reference
from oarlock_conformance.cases.plainest import plainest_case
from oarlock_conformance.worker.wire import decode
from oarlock_reference.spec import work_limit

LONG, HUGE = 150_000, 2**40

def stand_ins(value):
    if isinstance(value, tuple):
        data, lod = value
        yield np.zeros((HUGE, 0), data.dtype), [[0, HUGE]]
        yield np.zeros((1, 20_000), data.dtype), [[0, 1]]
    elif isinstance(value, np.ndarray):
        for shape in (HUGE, 0), (0, HUGE), (2**20, 2**20, 0):
            yield np.zeros(shape, value.dtype)
    elif isinstance(value, list) and isinstance(value[0], int):
        yield from ([entry] * LONG for entry in (0, 2**62))
    elif isinstance(value, int):
        yield from (20_000, 2**20, HUGE)

resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for op in sys.argv[1:]:
    case = plainest_case(op)
    args = decode({"map": case.args})
    for values in product(*([value, *stand_ins(value)] for value in args.values())):
        if sum(new is not old for new, old in zip(values, args.values())) <= 2:
            print(op, flush=True)
            with suppress(oarlock_reference.OperatorError, NotImplementedError), work_limit(2**17):
                getattr(oarlock_reference, case.call)(**dict(zip(args, values)))
"""


@pytest.mark.parametrize("part", range(3))
def test_long_lists_and_huge_empty_tensors(part, python):
    ops = list(OPERATORS)[part::3]
    run = python("-c", HOSTILE, *ops)
    assert (run.returncode, run.stdout.split()[-1], run.stderr) == (0, ops[-1], "")
