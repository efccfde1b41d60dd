"""Cuts a failing model down to the nodes at fault, and goes on to its other faults."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from oarlock_conformance.faults.shrink import OutOfTimeError, shrink
from oarlock_conformance.verify.judging import Judge, Outcome
from oarlock_conformance.verify.sides import PaddleError
from oarlock_conformance.verify.subject import Run, UsersModel


@dataclass
class Finding:
    nodes: list[int]  # the fewest so far
    runs: Sequence[Run]  # that it takes
    outcome: Outcome
    is_minimal: bool = False
    repeats: list[tuple[list[int], Outcome]] = field(default_factory=list)  # in other places


class Search:
    def __init__(
        self, model: UsersModel, judge: Judge, seconds: float, on_trial: Callable[[str], None]
    ) -> None:
        self._model, self._graph, self._judge, self._on_trial = model, model.graph, judge, on_trial
        self._deadline = time.monotonic() + seconds
        self.findings: list[Finding] = []  # up to date at any moment, for a run that is stopped
        self.notes: list[str] = []
        self._tried: set[tuple[int, ...]] = set()

    def run(self, runs: Sequence[Run], outcome: Outcome | None, nodes: list[int]) -> None:
        """`outcome` is the failure of these nodes together."""
        try:
            while outcome:
                nodes = self._without_fault(nodes, runs, outcome)
                outcome = self._failure(nodes, runs) if nodes else None
        except OutOfTimeError:
            self.notes.append(
                "The time ran out, so the model may have other faults. --time-limit allows more"
            )
        except PaddleError as error:
            self.notes.append(
                f"The model cannot be cut further, and may have other faults: {error}"
            )

    def _without_fault(self, nodes: list[int], runs: Sequence[Run], outcome: Outcome) -> list[int]:
        """Finds the nodes behind this failure, and gives the others."""
        for finding in self.findings:
            if finding.outcome.is_like(outcome) and (repeated := self._repeats(finding, nodes)):
                return [number for number in nodes if number not in repeated]
        self.findings.append(finding := Finding(nodes, runs[: outcome.run + 1], outcome))
        last = runs[outcome.run : outcome.run + 1]
        if not (
            self._shows(finding, nodes, last)
            or (outcome.run and self._shows(finding, nodes, finding.runs))
        ):
            raise PaddleError("it does not fail in the same way when it is run again")
        if not shrink(nodes, lambda fewer: self._shows(finding, fewer, finding.runs)).is_minimal:
            raise OutOfTimeError
        finding.is_minimal = True
        for earlier in self.findings[:-1]:
            if earlier.outcome.is_like(outcome) and self._types(earlier) == self._types(finding):
                earlier.repeats.append((self.findings.pop().nodes, finding.outcome))
                break
        return [number for number in nodes if number not in finding.nodes]

    def _shows(self, finding: Finding, nodes: list[int], runs: Sequence[Run]) -> bool:
        self._on_trial(
            f"fault {len(self.findings)}: {len(finding.nodes)} nodes show it, trying {len(nodes)}"
        )
        with suppress(PaddleError):  # a part that Paddle cannot run shows nothing
            if outcome := self._failure(nodes, runs, finding.outcome):
                finding.nodes = self._graph.real(self._graph.part(nodes))
                finding.runs, finding.outcome = runs, outcome
                return True
        return False

    def _repeats(self, finding: Finding, nodes: list[int]) -> set[int]:
        """A layer that repeats takes one trial for each place, and not a search."""
        found: set[int] = set()
        for other in self._graph.look_alikes(finding.nodes):
            if set(other) <= set(nodes) - found and tuple(other) not in self._tried:
                self._tried.add(tuple(other))
                self._on_trial(f"the same nodes elsewhere: {len(finding.repeats)} fail")
                with suppress(PaddleError):
                    if outcome := self._failure(other, finding.runs, finding.outcome):
                        finding.repeats.append((other, outcome))
                        found.update(other)
        return found

    def _failure(
        self, nodes: list[int], runs: Sequence[Run], like: Outcome | None = None
    ) -> Outcome | None:
        if time.monotonic() > self._deadline:
            raise OutOfTimeError
        if not (part := self._graph.part(nodes)).outputs:
            return None
        with self._model.cut(part, runs) as subject:
            return self._judge.first_failure(subject, like)

    def _types(self, finding: Finding) -> list[str]:
        return [self._graph.nodes[number].type for number in finding.nodes]
