"""Tries failures again in a new process, to find those that need earlier cases."""

import time
from collections.abc import Callable, Iterator, Sequence

from oarlock_conformance.cases.case import Case
from oarlock_conformance.faults.grouping import faults_in
from oarlock_conformance.faults.shrink import shrink
from oarlock_conformance.run.results import Result, case_options
from oarlock_conformance.run.runner import Runner

ENOUGH_ALONE = 5  # cases of a fault that fail alone, to take it that all do
SEARCH_SECONDS = 30  # for the earlier cases that one fault needs


class Retrial:
    """It follows the run, since a restart in the middle would hide what the state leads to."""

    def __init__(self, runner: Runner, case_of: Callable[[str], Case], whole_run: str) -> None:
        """`whole_run` is the command that repeats the run."""
        self._runner, self._case_of, self._whole_run = runner, case_of, whole_run

    def run(self, failures: Sequence[Result]) -> None:
        for fault in faults_in(self._doubtful(failures)):
            self._ask_alone(fault.results)
        for fault in faults_in(each for each in failures if each.alone):
            fault.results[0].needs = self._needs(fault.results[0])
            for result in fault.results:
                assert result.evidence
                options = case_options(*map(self._case_of, [*result.needs, result.id]))
                command = f"{self._runner.command} {options}"
                result.evidence.rerun = command if result.needs else self._whole_run
        self._runner.backend.close()

    def _ask_alone(self, alike: list[Result]) -> None:
        for count, result in enumerate(alike):
            # Garbage differs each time, and needs no other case for that.
            if count == ENOUGH_ALONE and not any(each.alone for each in alike):
                return
            (alone,) = self._in_a_new_process([result.id])
            if alone.verdict != result.verdict and not self._runner.backend.cannot_restart:
                result.alone, result.suspects = alone.verdict, result.earlier.ids()

    def _doubtful(self, failures: Sequence[Result]) -> list[Result]:
        """A process for each failure would be slow, so most of them share one.

        There they run backwards, with no passing case between them. One that fails just as it did
        is taken to fail alone, if the smallest of its fault does.
        """
        # A crash has been asked alone already, and a hang would take as long again.
        failures = [
            r for r in failures if r.earlier.length and r.verdict not in ("crash", "timeout")
        ]
        again = self._in_a_new_process([each.id for each in reversed(failures)])
        changed = {
            first.id
            for first, second in zip(reversed(failures), again)
            if (first.verdict, first.detail) != (second.verdict, second.detail)
        }
        for fault in faults_in(each for each in failures if each.verdict == "wrong-result"):
            if fault.cases[0] != failures[-1].id and not self._recurs(fault.results[0], []):
                changed.update(fault.cases)
        return [each for each in failures if each.id in changed]

    def _needs(self, result: Result) -> list[str]:
        """Few of the suspects that bring the failure back. None, if even all of them do not."""
        deadline = time.monotonic() + SEARCH_SECONDS

        def suffices(ids: list[str]) -> bool:
            return self._recurs(result, ids, deadline)

        own = [id_ for id_ in result.suspects if self._case_of(id_).op == result.op]
        choices = dict.fromkeys(tuple(ids) for ids in (own[-1:], own, result.suspects) if ids)
        ids = next(filter(suffices, map(list, choices)), [])
        return shrink(ids, suffices).members

    def _recurs(self, result: Result, after: list[str], deadline: float = float("inf")) -> bool:
        if time.monotonic() > deadline:
            return False
        for again in self._in_a_new_process([*after, result.id]):
            if again.id == result.id or time.monotonic() > deadline:
                break
        return (again.id, again.verdict) == (result.id, result.verdict)

    def _in_a_new_process(self, ids: list[str]) -> Iterator[Result]:
        runner = self._runner.restarted()
        return (runner.run(self._case_of(id_)) for id_ in ids)
