"""What counts as a catch, and which survivors have a reason."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from oarlock_conformance.cases.case import Case
from oarlock_conformance.run.judge import is_failure, judge
from oarlock_conformance.run.protocol import Reply
from oarlock_reference.catalogue import OPERATORS
from tools.ops import Notes, notes_of

CAUGHT, CAUGHT_STRICTLY, SURVIVED = "caught", "caught under --strict", "survived"
EQUIVALENT, BEYOND = "equivalent", "beyond the tables"


def cost_of(case: Case) -> int:
    return len(msgspec.json.encode([case.args, next(iter(case.expect.values()))]))


def fails_plainly(case: Case, profile: str, reply: Reply) -> bool:
    """By results and refusals alone, with no rule id or category to help."""
    bare = msgspec.structs.replace(reply, rule=None, category=None)
    return not case.own_api and is_failure(judge(case, profile, bare, strict=False).verdict)


def excuses(ops: Iterable[str], shared: bool = False) -> dict[str, str]:
    """The kind of each listed mutant and port, by id."""
    notes = {op: notes_of(op) for op in ops}
    if shared:
        listed = Path(__file__).with_name("equivalent.toml").read_text("utf-8")
        notes[""] = Notes(**tomllib.loads(listed))
    return {
        _id_of(op, name): kind
        for op, each in notes.items()
        for kind, groups in [(EQUIVALENT, each.equivalent), (BEYOND, each.beyond_the_tables)]
        for names in groups.values()
        for name in names
    }


def _id_of(op: str, name: str) -> str:
    """A port stands under its operator, and a mutant, which names a change, under its module."""
    if not op:
        return name
    return f"{OPERATORS[op].family if ': ' in name else op}/{name}"


def problems_in(fates: Mapping[str, str], excused: Mapping[str, str]) -> list[str]:
    """A survivor must be listed, and nothing else may be."""
    return [
        f"{fate}{', but listed' * (name in excused)}: {name}"
        for name, fate in fates.items()
        if (fate != SURVIVED if name in excused else fate not in (CAUGHT, CAUGHT_STRICTLY))
    ]
