"""The counts that every summary shows."""

from collections import Counter
from collections.abc import Iterable

from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.results import Result


class Tally:
    def __init__(self, results: Iterable[Result]) -> None:
        results = list(results)
        self.total = len(results)
        self.verdicts = Counter(result.verdict for result in results)
        self.passed, self.unsupported = self.verdicts["pass"], self.verdicts["unsupported"]
        self.failed = self.total - self.passed - self.unsupported
        self.known = sum(is_failure(result.verdict) and not result.fails_run for result in results)
        replies = {result.reply for result in results}
        self.checks_only = {"refusal", "unsupported"} <= replies and "result" not in replies

    def note(self) -> str:
        notes = [f"{n} {verdict}" for verdict, n in self.verdicts.items() if is_failure(verdict)]
        notes += [f"{self.known} known"] if self.known else []
        return ", ".join(notes + ["checks only"] * self.checks_only)


def by_operator(results: Iterable[Result], backend: str) -> dict[str, Tally]:
    own = [result for result in results if result.backend == backend]
    ops = dict.fromkeys(result.op for result in own)
    return {op: Tally(result for result in own if result.op == op) for op in ops}
