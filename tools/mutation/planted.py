"""Measures how well faults are counted: `python -m tools.mutation.planted`.

Each run draws 1 to 6 faulty ports, and makes one backend of them.
"""

import argparse
import random
import warnings
from collections import Counter
from collections.abc import Sequence
from functools import cache
from types import SimpleNamespace

import numpy as np

import oarlock
from oarlock_conformance.cases.tables import built_in_cases
from oarlock_conformance.faults.grouping import faults_in
from oarlock_conformance.run.results import Result
from oarlock_conformance.run.runner import Runner
from oarlock_reference.catalogue import OPERATORS
from tools.in_process import InProcess
from tools.mutation.ports import ports_of
from tools.mutation.subject import Fault, function_name, plain_cases
from tools.ops import PortRefusal

MOST = 6


@cache
def _ports(op: str) -> dict[str, Fault]:
    return {
        name: port for name, port in ports_of(op, built_in_cases([op])).items() if not port.large
    }


@cache
def _results(name: str) -> list[Result]:
    op = name.partition("/")[0]
    port = SimpleNamespace(
        REFUSALS=(oarlock.OperatorError, PortRefusal),
        PROFILE=str(OPERATORS[op].profiles[0]),
        **{function_name(op): _ports(op)[name].function},
    )
    runner = Runner(InProcess(port), strict=False)
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        return [
            runner.run(case) for case in plain_cases(op, built_in_cases([op])) if not case.large
        ]


def count_faults(names: Sequence[str]) -> int:
    """Where two of the ports fail a case, the first decides how."""
    results: dict[str, Result] = {}
    for result in (result for name in names for result in _results(name)):
        if result.id not in results or results[result.id].verdict == "pass":
            results[result.id] = result
    return len(faults_in(results.values()))


def misses(ops: Sequence[str], runs: int, seed: int, in_one_operator: bool) -> Counter[int]:
    """How often each number of faults too many was counted."""
    draw, found = random.Random(seed), Counter[int]()
    for _ in range(runs):
        names = [
            name for op in ([draw.choice(ops)] if in_one_operator else ops) for name in _ports(op)
        ]
        draw.shuffle(names)
        # A port that no case catches has no fault to count.
        caught = (name for name in names if any(each.verdict != "pass" for each in _results(name)))
        planted = [name for _, name in zip(range(draw.randint(1, MOST)), caught)]
        found[count_faults(planted) - len(planted)] += 1
    return found


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.mutation.planted", description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--one-operator", action="store_true", help="plant a run's faults in one")
    options = parser.parse_args()
    found = misses([*OPERATORS], options.runs, options.seed, options.one_operator)
    near = sum(count for miss, count in found.items() if abs(miss) <= 1)
    print(f"{near} of {options.runs} runs are within one, and {found[0]} are exact")
    print("off by:", ", ".join(f"{miss:+} in {count}" for miss, count in sorted(found.items())))


if __name__ == "__main__":
    main()
