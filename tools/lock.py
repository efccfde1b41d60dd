"""Pins the built-in cases: `python -m tools.lock [CORRECTED_ID...]`.

New cases join the latest edition. A case that was in a release is never dropped, and changes only
if its id is named, so that an edit to the reference cannot move an expected result unseen.
"""

import hashlib
import sys
from collections.abc import Collection

import msgspec

from oarlock_conformance.cases.case import Case
from oarlock_conformance.cases.editions import LATEST, Locked, lock_file, locked_cases
from oarlock_conformance.cases.tables import built_in_cases
from oarlock_reference.catalogue import OPERATORS

HEADER = "# Format 1: each case's edition, digest and name. `python -m tools.lock` writes it.\n"
LIMITS = ("may_overwrite", "own_api", "large", "sample", "samples", "forms", "before")


def entry_for(case: Case) -> Locked:
    # Each of these can keep a case from being judged, or from failing.
    limits = {name: value for name in LIMITS if (value := getattr(case, name))}
    content = msgspec.json.encode(
        [case.call, case.args, case.expect, *limits.items()], order="sorted"
    )
    return Locked(case.edition or LATEST, hashlib.sha256(content).hexdigest()[:12])


def lock(op: str, corrected: Collection[str]) -> list[str]:
    """Rewrites the operator's lock, unless there are released cases that stand in the way."""
    now = {case.id: entry_for(case) for case in built_in_cases([op], graphs=True)}
    problems = [
        f"{case_id} has changed: name it if that is a correction"
        if case_id in now
        else f"{case_id} is lost"
        for case_id, locked in locked_cases(op).items()
        if locked.edition < LATEST
        and now.get(case_id) != locked
        and not (case_id in now and case_id in corrected)
    ]
    if not problems:
        lines = [
            f"{entry.edition} {entry.digest} {case_id.partition('/')[2]}\n"
            for case_id, entry in now.items()
        ]
        lock_file(op).write_text(HEADER + "".join(lines), "utf-8")
    return problems


if __name__ == "__main__":
    sys.exit("\n".join(line for op in OPERATORS for line in lock(op, sys.argv[1:])) or None)
