"""What a run found. These are the fields of the JSON report."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import msgspec

from oarlock_conformance.cases.case import Case, Level
from oarlock_conformance.cases.tables import built_in_case
from oarlock_conformance.cases.traits import Traits, traits_of
from oarlock_conformance.describe import command_line, listing, one_line, printable
from oarlock_conformance.run.backend import Earlier
from oarlock_conformance.run.compare import Aspect
from oarlock_conformance.run.judge import Kind, Verdict, is_failure
from oarlock_conformance.run.messages import exception_in
from oarlock_reference import RULES

SHOWN_SUSPECTS = 10
SHOWN_NODES = 20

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


class Result(msgspec.Struct, omit_defaults=True, dict=True):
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
    alone: Verdict | None = None  # of a failure that did not recur: its verdict in a new process
    suspects: list[str] = []  # the cases that ran before such a failure, in its process
    needs: list[str] = []  # those of them that were found to be enough
    inherited: bool = False  # the device's framework fails alike on the CPU
    nodes: list[str] = []  # of a graph or a model: the fewest that show the failure
    form: str | None = None  # the one that kept a converter or a device from passing
    forms: dict[str, Verdict] = {}  # its verdict on each form
    kinds: dict[str, Kind] = {}  # how each form that does not pass falls short

    # These two are no part of a report. The runner sets them.
    @cached_property
    def traits(self) -> Traits:
        case = built_in_case(self.op, self.id)
        return traits_of(case) if case else Traits(size=len(getattr(self.evidence, "input", "")))

    @cached_property
    def earlier(self) -> Earlier:
        return Earlier([], 0)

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
        exception = exception_in(self.detail) if self.verdict == "broken" else self.detail
        lines = [("error", exception if exception != self.detail else None)]
        lines += [("new", self.surprise), ("known", self.known)]
        if self.rule in RULES:  # another release's report may have others
            lines.append(("rule", f"{self.rule}: {RULES[self.rule].statement}"))
        if self.form:
            others = [f"{form}: {got}" for form, got in self.forms.items() if form != self.form]
            lines.append(("form", self.form + (f" ({', '.join(others)})" if others else "")))
        elif self.kinds:
            lines.append(("forms", ", ".join(f"{form}: {got}" for form, got in self.forms.items())))
        lines += [("nodes", listing(self.nodes, SHOWN_NODES)), ("detail", self.detail)]
        if self.inherited:
            lines.append(("on CPU", "the framework fails this case alike on the CPU"))
        if self.alone:
            what = "crash" if self.verdict == "crash" else "failure"
            recurs = f"the {what} did not recur in a new process, where the case gets {self.alone}"
            advice = (
                "It needs earlier cases" if self.needs else "Suspect the cases that ran before it"
            )
            lines.append(("alone", f"{recurs}. {advice}"))
            lines.append(
                ("needs" if self.needs else "suspects", _last(self.needs or self.suspects))
            )
        lines += msgspec.structs.asdict(self.evidence).items() if self.evidence else []
        return [(label, text) for label, text in lines if text]


def _last(ids: list[str]) -> str:
    last = ids[-SHOWN_SUSPECTS:]
    more = [f"the last {len(last)} of {len(ids)}; --json has all:"] * (len(ids) > len(last))
    return "\n".join([*more, *map(one_line, last)])


def case_options(*cases: Case | Result) -> str:
    """What follows a backend's `command` to run only these cases."""
    large = ["--large"] * any(case.large for case in cases)
    return command_line([*large, *(word for case in cases for word in ("-k", case.id))])


class Fault(msgspec.Struct, dict=True, kw_only=True):
    """Failing cases with one likely cause."""

    backend: str
    op: str
    verdict: Verdict
    summary: str
    cases: list[str]  # the smallest first
    nodes: list[str] = []  # of a graph or a model: the fewest that show it
    known: bool = False
    inherited: bool = False
    reproducer: str | None = None

    @cached_property
    def results(self) -> list[Result]:
        """Those of `cases`. They are no part of a report, and grouping sets them."""
        return []

    def explanation(self) -> list[tuple[str, str]]:
        others = listing([each.title for each in self.results[1:]])
        lines = self.results[0].explanation()
        lines += [("also", others), ("script", one_line(self.reproducer or ""))]
        return [(label, text) for label, text in lines if text]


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
    known_file: str = ""
    update: str = ""  # the command that makes that file expect this run
    versions: dict[str, str] = {}  # filled in only for a document, since finding them takes time
    backends: list[BackendInfo] = []
    faults: list[Fault] = []  # the most serious first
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
