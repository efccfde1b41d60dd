"""Finds the faults of one operator, and the smallest case of each."""

from collections.abc import Callable
from contextlib import suppress

from oarlock_conformance.cases.case import Case
from oarlock_conformance.faults.grouping import faults_in, simplicity
from oarlock_conformance.faults.shared import shared_by
from oarlock_conformance.faults.symptoms import symptom_of
from oarlock_conformance.fuzz.generate import cases_of, for_each_case
from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.results import Fault, Result
from oarlock_conformance.run.runner import Runner

SHRINK_BUDGET = 600  # calls of the backend for one fault
RESTART_COST = 30  # a call that kills the backend counts as this many


class FoundError(Exception):
    pass


class Search:
    def __init__(self, runner: Runner, op: str, seed: int, examples: int) -> None:
        self._runner, self._seed, self._examples = runner, seed, examples
        self._strategy = cases_of(op)
        self.cases: dict[str, Case] = {}
        # Each input is sent once: that makes replays free, and a flaky backend consistent.
        self._results: dict[str, Result] = {}
        self.found: dict[str, Result] = {}  # those of the examples, and each fault's smallest

    def explore(self, on_example: Callable[[Result], None]) -> None:
        """Runs every example, whatever fails."""

        def visit(case: Case) -> None:
            on_example(self.found.setdefault(case.id, self._result_of(case)))

        for_each_case(self._strategy, visit, self._seed, self._examples)

    @property
    def judged(self) -> int:
        return sum(result.verdict != "unsupported" for result in self.found.values())

    def faults(self) -> list[Fault]:
        return faults_in(self.found.values())

    def shrink(self, fault: Fault) -> None:
        """Replays the examples up to the fault, and lets Hypothesis shrink it."""
        symptom, spent, smallest = symptom_of(fault.results[0]), 0, fault.results[0]
        passing = [r for r in self.found.values() if r.verdict == "pass" and r.rule == symptom.rule]
        shared = shared_by(fault.results, passing)
        # So that it does not slide into another fault with the same symptom.
        traits = set(shared.traits) if shared.is_exact else set()

        def visit(case: Case) -> None:
            nonlocal smallest, spent
            if case.id not in self._results:
                if spent >= SHRINK_BUDGET:
                    return
                spent += (
                    RESTART_COST if self._result_of(case).verdict in ("crash", "timeout") else 1
                )
            result = self._results[case.id]
            is_alike = is_failure(result.verdict) and symptom_of(result) == symptom
            if is_alike and traits <= result.traits.held:
                smallest = min(result, smallest, key=simplicity)
                raise FoundError

        with suppress(FoundError):
            for_each_case(self._strategy, visit, self._seed, self._examples)
        self.found = {smallest.id: smallest} | self.found  # it comes first among those of its size

    def _result_of(self, case: Case) -> Result:
        if case.id not in self._results:
            self.cases[case.id] = case
            self._results[case.id] = self._runner.run(case)
        return self._results[case.id]
