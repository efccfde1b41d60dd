"""Known-failure files: the verdicts other than `pass` that a backend is expected to get."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import msgspec
import tomli_w

from oarlock_conformance.cases.case import Case, check_operators
from oarlock_conformance.cases.editions import LATEST
from oarlock_conformance.describe import one_line, printable
from oarlock_conformance.files import Strict, UsageError, at, read_toml, real_path, write_text
from oarlock_conformance.run.judge import Verdict
from oarlock_conformance.run.results import Report, Result

FORMAT = 2
HEADER = "# Known failures, for `oarlock check --known`. Rewriting keeps reasons, not comments.\n"
UNSUPPORTED: tuple[Verdict, ...] = ("unsupported",)


class Entry(Strict):
    reason: Annotated[str, msgspec.Meta(pattern=r"\S")]
    verdict: Verdict | Annotated[list[Verdict], msgspec.Meta(min_length=1)]
    cases: list[str] = []
    op: str | None = None
    table: str | None = None


class File(Strict):
    format: int
    edition: int | None = None
    known: list[dict[str, Any]] = []


class Expected(NamedTuple):
    verdicts: tuple[Verdict, ...]  # several, where undefined behaviour makes the verdict vary
    reason: str


class Known:
    def __init__(self, edition: int = LATEST) -> None:
        self.edition = edition
        self.by_case: dict[str, Expected] = {}
        self.by_op: dict[str, Expected] = {}
        # For each of the user's own cases, the --cases that has it; "" if no run has shown which.
        self.table_of: dict[str, str] = {}

    @classmethod
    def read(cls, path: Path) -> Self:
        file = read_toml(path, File, FORMAT)
        with at(path):
            known = cls(_edition_in(file))
        for number, fields in enumerate(file.known, 1):
            with at(f"{path}: entry {number}"):
                known._add(msgspec.convert(fields, Entry))
        return known

    def _add(self, entry: Entry) -> None:
        verdicts = (entry.verdict,) if isinstance(entry.verdict, str) else tuple(entry.verdict)
        if bool(entry.cases) == bool(entry.op):
            raise UsageError("give either `cases` or `op`")
        if set(verdicts) == {"pass"}:
            raise UsageError("`verdict` is only pass, which is no failure")
        if entry.op:
            check_operators([entry.op])
            if verdicts != UNSUPPORTED:
                raise UsageError("the `verdict` of a whole operator can only be unsupported")
        if entry.table is not None:
            if entry.op:
                raise UsageError("`table` goes with `cases`, not with `op`")
            self.table_of |= dict.fromkeys(entry.cases, entry.table)
        listed = self.by_op if entry.op else self.by_case
        for key in [entry.op] if entry.op else entry.cases:
            if key in listed:
                raise UsageError(f"{key} is listed twice")
            listed[key] = Expected(verdicts, entry.reason)

    def expected(self, case: Case | Result) -> Expected | None:
        return self.by_case.get(case.id) or self.by_op.get(case.op)

    def missing_from(self, ids: Collection[str], tables: Collection[str] = ()) -> list[str]:
        """A message for each listed case that does not exist. `tables` are those that were read."""
        return [
            one_line(f"{listed} is listed as known, but does not exist")
            for listed in self.by_case
            if listed not in ids and self.table_of.get(listed) in (None, *tables)
        ]

    def mark(self, result: Result) -> None:
        expected = self.expected(result)
        if expected is None:
            if result.verdict != "pass":
                result.surprise = f"{result.verdict} is new: the case is not listed"
        elif result.verdict in expected.verdicts:
            result.known = printable(expected.reason)
        else:
            result.listed = list(expected.verdicts)
            listed = " or ".join(expected.verdicts)
            result.surprise = f"the case is listed as {listed}, but now gets {result.verdict}"

    def rewritten(self, report: Report, cases: Sequence[Case], usual: set[str]) -> Self:
        """The file that expects these results, and keeps its word on cases that were not run.

        `usual` holds the ids that a run with no filter covers.
        """
        new, ran = type(self)(report.edition), {result.id: result for result in report.results}
        for case in cases:
            old, result = self.expected(case), ran.get(case.id)
            if result is None:
                if old and (case.id in self.by_case or case.id in usual):
                    new.by_case[case.id] = old
            elif old and result.verdict in old.verdicts:
                new.by_case[case.id] = old
            elif result.verdict != "pass":
                reason = self.by_case[case.id].reason if case.id in self.by_case else None
                new.by_case[case.id] = Expected((result.verdict,), reason or _first_reason(result))
        for op in {case.op for case in cases}:
            ids = [case.id for case in cases if case.op == op]
            new._merge_operator(op, ids, usual, self)
        return new

    def keep_own_cases(
        self, old: "Known", ids: Collection[str], tables: Mapping[str, Collection[str]]
    ) -> None:
        """Takes over the entries of `old` that this run knows nothing of, as it knows only `ids`.

        `tables` holds the ids in each of the user's tables that was read.
        """
        self.table_of = dict(old.table_of)
        for listed, expected in old.by_case.items():
            if listed not in ids and self.table_of.setdefault(listed, "") not in tables:
                self.by_case[listed] = expected
        self.table_of |= {id_: table for table, own in tables.items() for id_ in own}

    def _merge_operator(self, op: str, ids: list[str], usual: set[str], old: "Known") -> None:
        """One entry stands for an operator that is all unsupported, unless that loses a reason."""
        entries = [self.by_case.get(id_) for id_ in ids if id_ in usual or id_ in self.by_case]
        written = {old.by_case[id_].reason for id_ in ids if id_ in old.by_case}
        if not entries and op in old.by_op:
            self.by_op[op] = old.by_op[op]
        elif {entry and entry.verdicts for entry in entries} == {UNSUPPORTED} and len(written) <= 1:
            reasons = Counter(written or [entry.reason for entry in entries if entry])
            self.by_op[op] = Expected(UNSUPPORTED, reasons.most_common(1)[0][0])
            for id_ in ids:
                self.by_case.pop(id_, None)

    def write(self, path: Path) -> None:
        groups = defaultdict(list)
        for case_id, expected in self.by_case.items():
            groups[case_id.partition("/")[0], self.table_of.get(case_id), expected].append(case_id)
        entries: list[tuple[dict[str, Any], Expected]] = [
            ({"op": op}, expected) for op, expected in sorted(self.by_op.items())
        ]
        for (_, table, expected), ids in groups.items():
            entries.append((({} if table is None else {"table": table}) | {"cases": ids}, expected))
        text = HEADER + f"format = {FORMAT}\nedition = {self.edition}\n"
        for listed, (verdicts, reason) in entries:
            verdict = verdicts[0] if len(verdicts) == 1 else verdicts
            text += "\n[[known]]\n" + tomli_w.dumps(
                {"verdict": verdict, "reason": reason, **listed}
            )
        write_text(path, text)


def table_name(table: Path, known: Path) -> str:
    """How a known-failure file names a table: from its own folder, so that both can be moved."""
    return one_line(os.path.relpath(real_path(table), real_path(known).parent))


def _edition_in(file: File) -> int:
    if file.format == 1:
        if file.edition is not None:
            raise UsageError("`edition` needs `format = 2`")
        return 1
    if file.edition is None:
        raise UsageError("`edition` is missing")
    if not 1 <= file.edition <= LATEST:
        raise UsageError(f"`edition` is {file.edition}, and this release has 1 to {LATEST}")
    return file.edition


def _first_reason(result: Result) -> str:
    """A reason to start from: the line of the detail that names the cause."""
    lines = result.detail.strip().splitlines() or [result.verdict]
    return lines[-1 if result.verdict == "broken" else 0].removesuffix(". Its last output:")
