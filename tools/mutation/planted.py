"""Measures how well faults are counted: `python -m tools.mutation.planted`.

Each run draws 1 to 6 faulty ports, and makes one backend of them.
"""

import argparse
import random
import sys
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from types import SimpleNamespace

import msgspec
import numpy as np

import oarlock
from oarlock_conformance.cases.tables import built_in_cases
from oarlock_conformance.faults.grouping import faults_in
from oarlock_conformance.faults.retrial import Retrial
from oarlock_conformance.run.results import Result
from oarlock_conformance.run.runner import Runner
from oarlock_reference.catalogue import OPERATORS
from tools.in_process import InProcess
from tools.mutation.ports import ports_of
from tools.mutation.subject import Fault, function_name, plain_cases
from tools.ops import PortRefusal
from tools.pages import DOCS, table, write_part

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
        TAKES_LOD="LoD" in name,  # the others are written for plain tensors
        **{function_name(op): _ports(op)[name].function},
    )
    runner = Runner(InProcess(port, _ports(op)[name].state.clear), strict=False)
    cases = {case.id: case for case in plain_cases(op, built_in_cases([op])) if not case.large}
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        results = [*map(runner.run, cases.values())]
        if _ports(op)[name].state:  # only such a port can fail for the cases before
            Retrial(runner, cases.__getitem__, "").run([each for each in results if each.fails_run])
    return results


def count_faults(names: Sequence[str], with_slips: bool = True) -> int:
    """Where two of the ports fail a case, the first decides how.

    Beside its mistake, a port may slip on input that it was not written for, and be `broken`. That
    is a second fault, which nobody planted.
    """
    results: dict[str, Result] = {}
    for result in (result for name in names for result in _results(name)):
        if result.verdict == "broken" and not with_slips:
            result = msgspec.structs.replace(result, verdict="pass")
        if result.id not in results or results[result.id].verdict == "pass":
            results[result.id] = result
    return len(faults_in(results.values()))


def draws(ops: Sequence[str], runs: int, seed: int, in_one_operator: bool) -> Iterator[list[str]]:
    draw = random.Random(seed)
    for _ in range(runs):
        names = [
            name for op in ([draw.choice(ops)] if in_one_operator else ops) for name in _ports(op)
        ]
        draw.shuffle(names)
        # A port that no case catches has no fault to count.
        caught = (
            name
            for name in names
            if any(each.verdict not in ("pass", "broken") for each in _results(name))
        )
        yield list(islice(caught, draw.randint(1, MOST)))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.mutation.planted", description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--one-operator", action="store_true", help="plant a run's faults in one")
    options = parser.parse_args()
    runs = list(draws([*OPERATORS], options.runs, options.seed, options.one_operator))
    rows = []
    for with_slips in (True, False):
        found = Counter(count_faults(planted, with_slips) - len(planted) for planted in runs)
        near = sum(count for miss, count in found.items() if abs(miss) <= 1)
        counted = "Every fault" if with_slips else "Without accidental ones"
        rows.append([counted, options.runs, near, found[0]])
    print(text := table(["Counting", "Runs", "Within one", "Exact"], rows))
    if not sys.argv[1:]:
        write_part(DOCS / "assurance.md", "planted", text)


if __name__ == "__main__":
    main()
