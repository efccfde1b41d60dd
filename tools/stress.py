"""Calls the kernels with damaged arguments in hostile layouts: `python -m tools.stress CALLS`.

Anything but a result or a refusal fails. It is meant for the sanitized build, where a stray access
ends the process; tools/check-build runs it there.
"""

import inspect
import random
import sys
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

import oarlock
from oarlock._core.threads import force_paths
from oarlock_conformance.cases.tables import built_in_cases
from oarlock_conformance.worker.layouts import LAYOUTS
from oarlock_conformance.worker.wire import DTYPES, arrays_in, decode, dtype_named
from oarlock_reference.catalogue import OPERATORS
from tools.generated import generated_cases
from tools.ops import notes_of
from tools.racing import rewritten

EXTREMES = [-(2**63), -(2**32), -(2**31), -2, -1, 0, 1, 2, 3, 255, 2**62, 2**63 - 1]
# A range from one of the others would ask for gigabytes, and be granted them.
RANGE_EXTREMES = [each for each in EXTREMES if not 2**31 <= -each <= 2**32]
RACE_SHARE = 0.02

RACES = {f"{op} {name}": call for op in OPERATORS for name, call in notes_of(op).races.items()}


def outcome_of(call: Callable[[], Any]) -> str:
    try:
        call()
    except (oarlock.OperatorError, MemoryError):
        return "refused"
    return "computed"


def race(name: str, calls: int) -> Counter[str]:
    with rewritten(2**16) as (indices, _):
        return Counter(outcome_of(lambda: RACES[name](indices)) for _ in range(calls))


def damaged(value: Any, chance: random.Random, extremes: list[int]) -> Any:
    if isinstance(value, dict):
        return {name: damaged(entry, chance, extremes) for name, entry in value.items()}
    if isinstance(value, list | tuple):
        entries = [
            damaged(entry, chance, extremes) if chance.random() < 0.7 else entry for entry in value
        ]
        return type(value)(entries[chance.random() < 0.02 :])
    roll = chance.random()
    if type(value) is int and roll < 0.15:
        return chance.choice(extremes) if roll < 0.04 else value + chance.choice([-1, 1])
    if not isinstance(value, np.ndarray):
        return value
    if roll < 0.1 and value.size and value.dtype.kind == "i":
        value = value.copy()
        value.flat[chance.randrange(value.size)] = np.array(chance.choice(extremes)).astype(
            value.dtype
        )
    elif roll < 0.14 and value.ndim:
        value = value[1:] if roll < 0.12 else value.T
    elif roll < 0.15 and value.size:
        value = np.ones(value.shape, dtype_named(chance.choice(DTYPES)))
    return chance.choice([*LAYOUTS.values()])(value) if chance.random() < 0.5 else value


def is_small(args: dict[str, Any]) -> bool:
    """Damage to a huge size could ask for gigabytes, and be granted them."""
    lists = [value if isinstance(value, list) else [value] for value in args.values()]
    return sum(array.size + 50 for array in arrays_in(args)) < 20_000 and all(
        entry < 2000 for entries in lists for entry in entries if type(entry) is int
    )


@cache
def takes_out(function: Any) -> bool:
    return "out" in inspect.signature(function).parameters


def call_twice(function: Any, args: dict[str, Any], layout: str) -> None:
    """The second time into an `out` of this layout, which is allocated to the byte."""
    result = function(**args)
    if takes_out(function) and isinstance(result, np.ndarray | oarlock.LoDTensor):
        data = result if isinstance(result, np.ndarray) else result.data
        out = LAYOUTS[layout](np.zeros_like(data))
        function(**args | {"out": out})
        assert out.tobytes() == data.tobytes(), args


def stress(calls: int, seed: int) -> Counter[str]:
    chance, outcomes = random.Random(seed), Counter[str]()
    cases = [
        case
        for case in built_in_cases()
        if not (case.large or case.own_api or case.call == "run_op")
    ]
    cases += [case for op in OPERATORS for case in generated_cases(op, seed=seed)]
    seeds = [(getattr(oarlock, case.call), decode({"map": case.args})) for case in cases]
    seeds = [(function, args) for function, args in seeds if is_small(args)]
    for round_ in range(100):
        vectors = {"portable": round_ % 7 < 2, "avx2": round_ % 7 < 4}
        force_paths(**vectors, split=round_ % 3 > 0, far=round_ % 5 < 2)
        oarlock.set_num_threads(1 + round_ % 4)
        raced = race([*RACES][round_ % len(RACES)], int(calls * RACE_SHARE / 100))
        outcomes.update({f"{outcome} in a race": count for outcome, count in raced.items()})
        for function, args in chance.choices(seeds, k=calls // 100 - raced.total()):
            layout = chance.choice(["contiguous", "unaligned"])
            given = damaged(
                args, chance, RANGE_EXTREMES if function is oarlock.arange else EXTREMES
            )
            outcomes[outcome_of(partial(call_twice, function, given, layout))] += 1
    return outcomes


if __name__ == "__main__":
    counts = stress(int(sys.argv[1]), seed=0)
    print(f"{counts.total()} calls:", ", ".join(f"{n} {outcome}" for outcome, n in counts.items()))
