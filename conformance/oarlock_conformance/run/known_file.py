"""Reads known-failure files. docs/known-failures.md describes the format."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import msgspec

from oarlock_conformance.cases.case import check_operators
from oarlock_conformance.cases.editions import LATEST
from oarlock_conformance.describe import one_line
from oarlock_conformance.files import (
    Strict,
    UsageError,
    at,
    parse_toml,
    read_text,
    real_path,
)
from oarlock_conformance.run.judge import Kind, Verdict, WrongResult
from oarlock_conformance.run.known import UNSUPPORTED, Expected, Known

FORMAT = 3
NOT_EMPTY = msgspec.Meta(min_length=1)


class Details(Strict):
    """How a case falls short, beyond its verdict."""

    kind: WrongResult | Annotated[list[WrongResult], NOT_EMPTY] | None = None
    forms: dict[str, Kind | Annotated[list[Kind], NOT_EMPTY]] = {}


class Own(Details, kw_only=True):
    case: str
    verdict: Verdict | Annotated[list[Verdict], NOT_EMPTY] | None = None


class Entry(Details, kw_only=True):
    reason: Annotated[str, msgspec.Meta(pattern=r"\S")]
    verdict: Verdict | Annotated[list[Verdict], NOT_EMPTY]
    cases: list[str] = []
    exceptions: list[Own] = []  # those of its cases that fail in another way
    op: str | None = None
    table: str | None = None

    def expected(self, own: Own | None = None) -> Expected:
        details = own or self
        forms = tuple((form, _choices(kinds)) for form, kinds in details.forms.items())
        verdicts = _choices(details.verdict or self.verdict)
        return Expected(verdicts, self.reason, _choices(details.kind), forms)

    def by_case(self) -> dict[str, Expected]:
        usual = dict.fromkeys(self.cases, self.expected())
        return usual | {each.case: self.expected(each) for each in self.exceptions}


class File(Strict):
    format: int
    edition: int | None = None
    known: list[dict[str, Any]] = []


def table_name(table: Path, known: Path) -> str:
    """How a known-failure file names a table: from its own folder, so that both can be moved."""
    return one_line(os.path.relpath(real_path(table), real_path(known).parent))


def read_known(path: Path) -> Known:
    with at(path):
        return parsed(read_text(path))


def parsed(text: str) -> Known:
    file = parse_toml(text, File, FORMAT)
    known = Known(_edition_in(file), lists_forms=file.format >= 3, text=text)
    for number, fields in enumerate(file.known, 1):
        with at(f"entry {number}"):
            _add(known, msgspec.convert(fields, Entry))
    return known


def _edition_in(file: File) -> int:
    if file.format == 1:
        if file.edition is not None:
            raise UsageError("`edition` needs `format = 2` or later")
        return 1
    if file.edition is None:
        raise UsageError("`edition` is missing")
    if not 1 <= file.edition <= LATEST:
        raise UsageError(f"`edition` is {file.edition}, and this release has 1 to {LATEST}")
    return file.edition


def _add(known: Known, entry: Entry) -> None:
    expected, by_case = entry.expected(), entry.by_case()
    if bool(entry.cases) == bool(entry.op):
        raise UsageError("give either `cases` or `op`")
    for case_id, count in Counter(each.case for each in entry.exceptions).items():
        if count > 1 or case_id not in entry.cases:
            cause = "twice" if count > 1 else "which is not among its `cases`"
            raise UsageError(f"`exceptions` has {case_id}, {cause}")
    for each in {expected, *by_case.values()}:
        if set(each.verdicts) == {"pass"} and not each.forms:
            raise UsageError("`verdict` is only pass, which is no failure")
        if each.kinds and "wrong-result" not in each.verdicts:
            raise UsageError("`kind` goes with the verdict wrong-result")
    if entry.op:
        check_operators([entry.op])
        if expected.verdicts != UNSUPPORTED:
            raise UsageError("the `verdict` of a whole operator can only be unsupported")
    if entry.table is not None:
        if entry.op:
            raise UsageError("`table` goes with `cases`, not with `op`")
        known.table_of |= dict.fromkeys(entry.cases, entry.table)
    listed = known.by_op if entry.op else known.by_case
    for key in [entry.op] if entry.op else entry.cases:
        if key in listed:
            raise UsageError(f"{key} is listed twice")
        listed[key] = by_case.get(key, expected)


def _choices(written: object) -> tuple[Any, ...]:
    return tuple(written) if isinstance(written, list) else () if written is None else (written,)
