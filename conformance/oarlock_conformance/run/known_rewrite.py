"""Rewrites a known-failure file, and keeps its comments and order."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError

from oarlock_conformance.files import (
    MAX_FILE_BYTES,
    UsageError,
    at,
    parse_toml,
    write_text,
)
from oarlock_conformance.run.known import Expected, Known
from oarlock_conformance.run.known_file import FORMAT, Entry, File, parsed
from oarlock_conformance.toml_blocks import comments_in, split_blocks

NEW_FILE = f"# Known failures, for `oarlock check --known`.\nformat = {FORMAT}\n"


class Group(NamedTuple):
    """What the cases of one entry share."""

    op: str
    table: str | None
    reason: str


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
        again = parsed(text)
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
            yield "\n" + _new_entry(_common_fields(expected, None), {"op": op})
    for ids in added.values():
        yield "\n" + _new_entry(_fields(known, ids), {"cases": _id_list(ids)})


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
    op, table = case_id.partition("/")[0], known.table_of.get(case_id)
    return Group(op, table, known.by_case[case_id].reason)


def _updated(body: str, entry: Entry, known: Known, added: dict[Group, list[str]]) -> Iterator[str]:
    """The entry, once for each table that its cases are now in, with the added cases that fit."""
    if entry.op:
        if entry.op in known.by_op:
            yield body
        else:  # some of the operator's cases now pass, and the others are listed one by one
            for group in [g for g in added if g == Group(entry.op, g.table, entry.reason)]:
                yield _edited(body, entry, known, added.pop(group))
        return
    parts: dict[object, list[str]] = defaultdict(list)
    for case_id in entry.cases:
        if case_id in known.by_case:
            parts[_group_of(known, case_id)[1:]].append(case_id)
    for ids in parts.values():
        yield _edited(body, entry, known, ids + added.pop(_group_of(known, ids[0]), []))


def _edited(body: str, entry: Entry, known: Known, ids: list[str]) -> str:
    before = _common_fields(entry.expected(), entry.table)
    before |= _exceptions(entry.by_case(), entry.expected())
    after = _fields(known, ids, entry.expected())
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


def _new_entry(fields: dict[str, Any], listed: dict[str, Any]) -> str:
    items = {key: _item(value) for key, value in fields.items()}
    last = {"exceptions": items.pop("exceptions")} if "exceptions" in items else {}
    return "[[known]]\n" + tomlkit.dumps(items | listed | last)


def _fields(known: Known, ids: list[str], stated: Expected | None = None) -> dict[str, Any]:
    """The details that an entry states stay, while any of its cases has them."""
    by_case = {case_id: known.by_case[case_id] for case_id in ids}
    counts = Counter(by_case.values())
    usual = stated if stated in counts else counts.most_common(1)[0][0]
    assert usual
    return _common_fields(usual, known.table_of.get(ids[0])) | _exceptions(by_case, usual)


def _common_fields(expected: Expected, table: str | None) -> dict[str, Any]:
    fields = {"verdict": _written(expected.verdicts), "reason": expected.reason}
    return fields | _details(expected) | ({} if table is None else {"table": table})


def _exceptions(by_case: dict[str, Expected], usual: Expected) -> dict[str, Any]:
    others = [
        {"case": case_id}
        | ({"verdict": _written(each.verdicts)} if each.verdicts != usual.verdicts else {})
        | _details(each)
        for case_id, each in by_case.items()
        if each != usual
    ]
    return {"exceptions": others} if others else {}


def _details(expected: Expected) -> dict[str, Any]:
    forms = {form: _written(choices) for form, choices in expected.forms}
    fields = {"kind": _written(expected.kinds), "forms": forms}
    return {key: value for key, value in fields.items() if value}


def _written(choices: tuple[str, ...]) -> Any:
    return choices[0] if len(choices) == 1 else list(choices)


def _item(value: Any) -> Any:
    if isinstance(value, list) and isinstance(value[0], dict):
        return _lines([_item(entry).as_string() for entry in value])
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _item(entry) for key, entry in value.items()})
    return table


def _id_list(ids: list[str]) -> Any:
    return _lines([tomlkit.string(case_id).as_string() for case_id in ids])


def _lines(entries: list[str]) -> Any:
    return tomlkit.array("[\n" + "".join(f"    {entry},\n" for entry in entries) + "]")
