"""What a run found. These are the fields of the JSON report."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from oarlock_conformance.cases.case import Case, Level
from oarlock_conformance.describe import command_line, one_line, printable
from oarlock_conformance.run.compare import Aspect
from oarlock_conformance.run.judge import Kind, Verdict, is_failure
from oarlock_reference import RULES

SHOWN_SUSPECTS = 10

# Why a result fails the run. All but the first are departures from a known-failure file.
Cause = Literal[
    "fails", "new-failure", "other-verdict", "other-kind", "newly-unsupported", "now-passes"
]


class Evidence(msgspec.Struct, omit_defaults=True, kw_only=True):
    """What a stranger needs to act on a failure, as text."""

    why: str
    input: str
    expected: str
    actual: str
    items: str = ""  # those around the first difference
    rerun: str
    model: str = ""  # the Python that built a converter's model


class Result(msgspec.Struct, omit_defaults=True):
    backend: str
    id: str
    op: str
    level: Level
    verdict: Verdict
    reply: str  # its status
    seconds: float
    large: bool = False
    rule: str | None = None  # the one that the input breaks
    detail: str = ""
    differs_in: Aspect | None = None  # of a wrong result
    kind: Kind | None = None  # the same, more exactly
    evidence: Evidence | None = None
    known: str | None = None  # the reason, if a known-failure file expects this verdict
    surprise: str | None = None  # how it departs from a known-failure file
    listed: list[Verdict] = []  # what that file expects in place of this verdict
    alone: Verdict | None = None  # of a crash that did not recur: its verdict in a new process
    suspects: list[str] = []  # the cases that ran before such a crash, in its process
    form: str | None = None  # the one that kept a converter or a device from passing
    forms: dict[str, Verdict] = {}  # its verdict on each form
    kinds: dict[str, Kind] = {}  # how each form that does not pass falls short

    @property
    def title(self) -> str:
        """The id, for people to read."""
        return one_line(self.id)

    @property
    def cause(self) -> Cause | None:
        if not self.surprise:
            return "fails" if is_failure(self.verdict) and self.known is None else None
        if self.verdict in self.listed:
            return "other-kind"
        if is_failure(self.verdict):
            return "other-verdict" if self.listed else "new-failure"
        return "now-passes" if self.verdict == "pass" else "newly-unsupported"

    @property
    def fails_run(self) -> bool:
        return self.cause is not None

    def explanation(self) -> list[tuple[str, str]]:
        """Labelled lines, the same in every kind of report."""
        lines = [("new", self.surprise), ("known", self.known)]
        if self.rule:
            lines.append(("rule", f"{self.rule}: {RULES[self.rule].statement}"))
        if self.form:
            others = [f"{form}: {got}" for form, got in self.forms.items() if form != self.form]
            lines.append(("form", self.form + (f" ({', '.join(others)})" if others else "")))
        elif self.kinds:
            lines.append(("forms", ", ".join(f"{form}: {got}" for form, got in self.forms.items())))
        lines.append(("detail", self.detail))
        if self.alone:
            count, last = len(self.suspects), self.suspects[-SHOWN_SUSPECTS:]
            more = [f"the last {len(last)} of {count}; --json has all:"] * (count > len(last))
            recurs = f"the crash did not recur in a new process, where the case gets {self.alone}"
            lines.append(("alone", f"{recurs}. Suspect the cases that ran before it"))
            lines.append(("suspects", "\n".join([*more, *map(one_line, last)])))
        lines += msgspec.structs.asdict(self.evidence).items() if self.evidence else []
        return [(label, text) for label, text in lines if text]


def case_options(case: Case | Result) -> str:
    """What follows a backend's `command` to run this case alone."""
    return command_line([*["--large"] * case.large, "-k", case.id])


class BackendInfo(msgspec.Struct):
    name: str
    version: str
    profile: str
    strict: bool
    versions: dict[str, str]
    command: str = ""  # that checks it again


class Report(msgspec.Struct):
    format: int = 1
    edition: int = 1  # release 1 wrote none
    passed: bool | None = None  # `not fails`, filled in for a document
    started: str = ""
    selection: str = ""  # the options that chose the cases
    versions: dict[str, str] = {}  # filled in only for a document, since finding them takes time
    backends: list[BackendInfo] = []
    results: list[Result] = []
    problems: list[str] = []  # faults of the run that belong to no result
    notes: list[str] = []  # what a reader should know, and is no fault
    incomplete: bool = False  # then one of the problems says why

    def mark_incomplete(self, reason: str) -> None:
        self.incomplete = True
        self.problems.append(printable(f"the run is incomplete: {reason}"))

    @property
    def fails(self) -> bool:
        """The one source of the outcome: the exit status and every report follow from it."""
        return bool(self.problems) or any(result.fails_run for result in self.results)

    def unjudged(self, named_ops: Sequence[str]) -> list[str]:
        """A message for each part of the run that would otherwise pass by testing nothing."""
        messages = []
        for name in (backend.name for backend in self.backends):
            results = [result for result in self.results if result.backend == name]
            judged = {result.op for result in results if result.verdict != "unsupported"}
            if judged:
                missed = [op for op in named_ops if op not in judged]
                messages += [f"no case of {op} was judged on {name}" for op in missed]
            else:
                cause = "it supports none of those selected" if results else "none is selected"
                messages.append(f"no case was judged on {name}: {cause}")
        return messages
