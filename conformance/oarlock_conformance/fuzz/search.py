"""Finds the distinct faults of one operator, and the smallest case of each."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from oarlock_conformance.cases.case import Case
from oarlock_conformance.fuzz.generate import cases_of, for_each_case
from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.results import Result
from oarlock_conformance.run.runner import Runner
from oarlock_conformance.worker.wire import tensors_in

SHRINK_BUDGET = 600  # calls of the backend for one fault
RESTART_COST = 30  # a call that kills the backend counts as this many


class Fault(NamedTuple):
    """Failures that agree on these are taken for one fault."""

    verdict: str
    rule: str | None
    dtype: str | None  # of wrong values


class Finding(NamedTuple):
    case: Case
    result: Result


class FoundError(Exception):
    pass


class Search:
    def __init__(self, runner: Runner, op: str, seed: int, examples: int) -> None:
        self._runner, self._seed, self._examples = runner, seed, examples
        self._strategy = cases_of(op)
        # Each input is sent once: that makes replays free, and a flaky backend consistent.
        self.results: dict[str, Result] = {}

    def explore(self, on_example: Callable[[], None]) -> dict[Fault, Finding]:
        """Runs every example, whatever fails, and returns the first case of each fault."""
        found: dict[Fault, Finding] = {}

        def visit(case: Case) -> None:
            if fault := self._fault_of(case):
                found.setdefault(fault, Finding(case, self.results[case.id]))
            on_example()

        for_each_case(self._strategy, visit, self._seed, self._examples)
        return found

    def shrink(self, fault: Fault, smallest: Finding) -> Finding:
        """Replays the examples up to the fault, and lets Hypothesis shrink it."""
        spent = 0

        def visit(case: Case) -> None:
            nonlocal smallest, spent
            is_new = case.id not in self.results
            if is_new and spent >= SHRINK_BUDGET:
                return
            found = self._fault_of(case)
            if is_new:
                spent += RESTART_COST if found and found.verdict in ("crash", "timeout") else 1
            if found == fault:
                smallest = Finding(case, self.results[case.id])  # the smallest is visited last
                raise FoundError

        with suppress(FoundError):
            for_each_case(self._strategy, visit, self._seed, self._examples)
        return smallest

    def _fault_of(self, case: Case) -> Fault | None:
        if case.id not in self.results:
            self.results[case.id] = self._runner.run(case)
        result = self.results[case.id]
        if not is_failure(result.verdict):
            return None
        dtypes = (tensor["dtype"] for tensor in tensors_in(case.args))
        first_dtype = next(dtypes, None) if result.differs_in == "values" else None
        return Fault(result.verdict, result.rule, first_dtype)
