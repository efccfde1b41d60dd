"""Reads and rewrites known-failure files. docs/command-line.md describes the format."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError

from oarlock_conformance.cases.case import check_operators
from oarlock_conformance.cases.editions import LATEST
from oarlock_conformance.describe import one_line
from oarlock_conformance.files import (
    MAX_FILE_BYTES,
    Strict,
    UsageError,
    at,
    parse_toml,
    read_text,
    real_path,
    write_text,
)
from oarlock_conformance.run.judge import Kind, Verdict, WrongResult
from oarlock_conformance.run.known import UNSUPPORTED, Expected, Known
from oarlock_conformance.toml_blocks import comments_in, split_blocks

FORMAT = 3
NEW_FILE = f"# Known failures, for `oarlock check --known`.\nformat = {FORMAT}\n"
NOT_EMPTY = msgspec.Meta(min_length=1)


class Entry(Strict):
    reason: Annotated[str, msgspec.Meta(pattern=r"\S")]
    verdict: Verdict | Annotated[list[Verdict], NOT_EMPTY]
    kind: WrongResult | Annotated[list[WrongResult], NOT_EMPTY] | None = None
    forms: dict[str, Kind | Annotated[list[Kind], NOT_EMPTY]] = {}
    cases: list[str] = []
    op: str | None = None
    table: str | None = None

    @property
    def expected(self) -> Expected:
        forms = tuple((form, _choices(kinds)) for form, kinds in self.forms.items())
        return Expected(_choices(self.verdict), self.reason, _choices(self.kind), forms)


class File(Strict):
    format: int
    edition: int | None = None
    known: list[dict[str, Any]] = []


class Group(NamedTuple):
    """What the cases of one entry share."""

    op: str
    table: str | None
    expected: Expected


def table_name(table: Path, known: Path) -> str:
    """How a known-failure file names a table: from its own folder, so that both can be moved."""
    return one_line(os.path.relpath(real_path(table), real_path(known).parent))


def read_known(path: Path) -> Known:
    with at(path):
        return _parsed(read_text(path))


def _parsed(text: str) -> Known:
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
    expected = entry.expected
    if bool(entry.cases) == bool(entry.op):
        raise UsageError("give either `cases` or `op`")
    if set(expected.verdicts) == {"pass"} and not entry.forms:
        raise UsageError("`verdict` is only pass, which is no failure")
    if entry.kind and "wrong-result" not in expected.verdicts:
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
        listed[key] = expected


def _choices(written: object) -> tuple[Any, ...]:
    return tuple(written) if isinstance(written, list) else () if written is None else (written,)


def write_known(known: Known, path: Path) -> None:
    """Changes no more of the text that it comes from than it must. New entries go at the end."""
    with at(f"{path} cannot be rewritten"):
        try:
            text = "".join(_rewritten(known))
        except TOMLKitError as error:
            raise UsageError(str(error)) from None
        if len(text.encode()) > MAX_FILE_BYTES:
            raise UsageError(
                f"it would be larger than {MAX_FILE_BYTES // 2**20} MiB: "
                "give each of your tables a file of its own"
            )
        again = _parsed(text)
        if (again.by_case, again.by_op) != (known.by_case, known.by_op):
            raise UsageError("write each entry under a line [[known]], with all its keys below it")
    write_text(path, text)


def _rewritten(known: Known) -> Iterator[str]:
    head, blocks, tail = split_blocks(known.text or NEW_FILE, "known")
    yield _head(head, known.edition)

    entries = [parse_toml(f"format = 1\n{block.body}", File).known[0] for block in blocks]
    old = [msgspec.convert(fields, Entry) for fields in entries]
    placed = {case_id for entry in old for case_id in entry.cases}
    added: dict[Group, list[str]] = defaultdict(list)
    for case_id in known.by_case:
        if case_id not in placed:
            added[_group_of(known, case_id)].append(case_id)

    for block, entry in zip(blocks, old):
        bodies = list(_updated(block.body, entry, known, added))
        # What stands above an entry that is gone may be about others too.
        yield block.heading + "\n".join(bodies) if bodies or "#" in block.heading else ""
    yield tail
    for op, expected in sorted(known.by_op.items()):
        if all(entry.op != op for entry in old):
            yield "\n" + _new_entry(Group(op, None, expected), {"op": op})
    for group, ids in added.items():
        yield "\n" + _new_entry(group, {"cases": _id_list(ids)})


def _head(text: str, edition: int) -> str:
    document: Any = tomlkit.parse(text.replace(" Rewriting keeps reasons, not comments.", ""))
    document["format"] = FORMAT
    if "edition" in document:
        document["edition"] = edition
    else:
        document.item("format").trivia.trail += f"edition = {edition}\n"
    # Entries that were written as one inline array come back as blocks, below its comments.
    if "known" not in document:
        return tomlkit.dumps(document)
    inline = document.pop("known")
    return tomlkit.dumps(document) + comments_in(f"{inline.as_string()} {inline.trivia.comment}")


def _group_of(known: Known, case_id: str) -> Group:
    return Group(case_id.partition("/")[0], known.table_of.get(case_id), known.by_case[case_id])


def _updated(body: str, entry: Entry, known: Known, added: dict[Group, list[str]]) -> Iterator[str]:
    """The entry, once for each way that its cases now go. It takes the added cases that fit."""
    if entry.op:
        if entry.op in known.by_op:
            yield body
        else:  # some of the operator's cases now pass, and the others are listed one by one
            for group in [g for g in added if g == Group(entry.op, g.table, entry.expected)]:
                yield _edited(body, entry, group, added.pop(group))
        return
    parts: dict[tuple[str | None, Expected], list[str]] = defaultdict(list)
    for case_id in entry.cases:
        if case_id in known.by_case:
            parts[_group_of(known, case_id)[1:]].append(case_id)
    for ids in parts.values():
        group = _group_of(known, ids[0])
        yield _edited(body, entry, group, ids + added.pop(group, []))


def _edited(body: str, entry: Entry, group: Group, ids: list[str]) -> str:
    before, after = _fields(Group(group.op, entry.table, entry.expected)), _fields(group)
    if (before, entry.cases) == (after, ids):
        return body
    document: Any = tomlkit.parse(body)
    table = document["known"][0]
    if entry.op:
        comment = table.item("op").trivia
        del table["op"]
        table["cases"] = _id_list(ids)
        table["cases"].trivia.comment_ws, table["cases"].trivia.comment = " ", comment.comment
    elif not comments_in(table["cases"].as_string()):
        table["cases"] = _id_list(ids) if ids != entry.cases else table["cases"]
    else:
        kept, listed = set(ids), set(entry.cases)
        for position in reversed(range(len(entry.cases))):
            if entry.cases[position] not in kept:
                del table["cases"][position]
        table["cases"].extend(case_id for case_id in ids if case_id not in listed)
    for key in before.keys() - after.keys():
        del table[key]
    for key, value in after.items():
        if before.get(key) != value:
            table[key] = _item(value)
    return tomlkit.dumps(document)


def _new_entry(group: Group, listed: dict[str, Any]) -> str:
    fields = {key: _item(value) for key, value in _fields(group).items()}
    return "[[known]]\n" + tomlkit.dumps(fields | listed)


def _fields(group: Group) -> dict[str, Any]:
    def written(choices: tuple[str, ...]) -> Any:
        return choices[0] if len(choices) == 1 else list(choices)

    verdicts, reason, kinds, forms = group.expected
    fields = {"verdict": written(verdicts), "kind": written(kinds), "reason": reason}
    fields["forms"] = {form: written(choices) for form, choices in forms}
    table = {} if group.table is None else {"table": group.table}
    return {key: value for key, value in fields.items() if value} | table


def _item(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update(value)
    return table


def _id_list(ids: list[str]) -> Any:
    lines = "".join(f"    {tomlkit.string(case_id).as_string()},\n" for case_id in ids)
    return tomlkit.array(f"[\n{lines}]")
