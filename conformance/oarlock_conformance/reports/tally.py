"""The counts and the words that every summary shows."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from oarlock_conformance.describe import counted
from oarlock_conformance.faults.grouping import grouped
from oarlock_conformance.faults.symptoms import ORDER, severity
from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.results import Cause, Fault, Report, Result

Key = TypeVar("Key")

# For one case, and for several.
CAUSES: dict[Cause, tuple[str, str]] = {
    "fails": ("case fails", "cases fail"),
    "new-failure": ("failure is new", "failures are new"),
    "other-verdict": ("listed case gets another verdict", "listed cases get another verdict"),
    "other-kind": (
        "case changes in a form, or in its kind of failure",
        "cases change in a form, or in their kind of failure",
    ),
    "newly-unsupported": ("case is newly unsupported", "cases are newly unsupported"),
    "now-passes": ("listed case now passes", "listed cases now pass"),
}


CALM = (4, False, 0)


def urgency(result: Result) -> tuple[int, bool, int]:
    """Lowest for a failure that is new, then for another departure, then for one that is known."""
    if is_failure(result.verdict):
        return 0 if result.fails_run else 3, result.inherited, severity(result)
    return (1 + (result.cause == "now-passes"), False, 0) if result.fails_run else CALM


class Tally:
    def __init__(self, results: Iterable[Result]) -> None:
        results = list(results)
        self.total = len(results)
        self.verdicts = Counter(result.verdict for result in results)
        self.failures = [each for each in self.verdicts.most_common() if is_failure(each[0])]
        self.passed, self.unsupported = self.verdicts["pass"], self.verdicts["unsupported"]
        self.failed = self.total - self.passed - self.unsupported
        self.known = sum(is_failure(result.verdict) and not result.fails_run for result in results)
        self.causes = Counter(result.cause for result in results if result.cause)
        self.failing = self.causes.total()  # those that fail the run, whatever their verdict
        self.new = self.failing - self.causes["fails"]
        self.mended = self.causes["now-passes"]
        self.worst = min(map(urgency, results), default=CALM)
        self.is_grave = self.worst <= (0, False, ORDER.index(("wrong-result", True)))
        self.is_absent = self.unsupported == self.total and not self.new
        replies = {result.reply for result in results}
        self.checks_only = {"refusal", "unsupported"} <= replies and "result" not in replies

    def reasons(self) -> dict[Cause, str]:
        """Why these results fail the run."""
        return {
            cause: f"{count} {words[count > 1]}"
            for cause, words in CAUSES.items()
            if (count := self.causes[cause])
        }

    def note(self) -> str:
        notes = [
            f"{self.new - self.mended} new" if self.new > self.mended else "",
            f"{self.mended} now passing" if self.mended else "",
            f"{self.known} known" if self.known else "",
            ", ".join(f"{count} {verdict}" for verdict, count in self.failures),
            "checks only" if self.checks_only else "",
        ]
        return "; ".join(filter(None, notes))

    def __str__(self) -> str:
        line = f"{self.passed} passed, {self.failed} failed"
        line += f" ({self.known} known)" if self.known else ""
        return f"{line}, {self.unsupported} unsupported"


def outcome(report: Report) -> str:
    return "failed" if report.fails else "passed"


def title_of(fault: Fault) -> str:
    return f"{fault.verdict} in {fault.op}, {counted(len(fault.cases), 'case')}: {fault.summary}"


def count_of(faults: Sequence[Fault]) -> str:
    known, inherited = sum(f.known for f in faults), sum(f.inherited for f in faults)
    remarks = [f"{known} known"] * bool(known) + [f"{inherited} inherited"] * bool(inherited)
    return counted(len(faults), "fault") + f" ({', '.join(remarks)})" * bool(remarks)


def tallies(results: Iterable[Result], key: Callable[[Result], Key]) -> dict[Key, Tally]:
    return {name: Tally(group) for name, group in grouped(results, key).items()}


def by_backend(report: Report) -> dict[str, Tally]:
    found = tallies(report.results, lambda result: result.backend)
    return {backend.name: found.get(backend.name, Tally([])) for backend in report.backends}


def by_operator(results: Iterable[Result], backend: str) -> dict[str, Tally]:
    return tallies((each for each in results if each.backend == backend), lambda each: each.op)


def worst_first(named: dict[str, Tally]) -> dict[str, Tally]:
    order = sorted(named, key=lambda n: (named[n].worst, -named[n].failing, -named[n].failed))
    return {name: named[name] for name in order}
