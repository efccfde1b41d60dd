"""Editions: numbered sets of case ids, so that a new case cannot fail a run that was green.

The `.lock` beside a table lists its cases, each with the edition that brought it and a digest of
its content. `python -m tools.lock` writes it.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from oarlock_conformance.files import UsageError
from oarlock_conformance.ops import folder_of
from oarlock_reference.catalogue import OPERATORS

LATEST = 3  # the one edition that is still open: every earlier one has been released


class Locked(NamedTuple):
    edition: int
    digest: str


def read_edition(value: int | str) -> int:
    editions = {"latest": LATEST} | {str(number): number for number in range(1, LATEST + 1)}
    if str(value) not in editions:
        raise UsageError(f"there is no edition {value}; choose from {', '.join(editions)}")
    return editions[str(value)]


def lock_file(op: str) -> Path:
    return folder_of(op) / ("cases.lock" if OPERATORS[op].family == op else f"{op}.lock")


@cache
def locked_cases(op: str) -> dict[str, Locked]:
    lines = lock_file(op).read_text("utf-8").splitlines() if lock_file(op).exists() else []
    rows = (line.split(" ", 2) for line in lines if not line.startswith("#"))
    return {f"{op}/{name}": Locked(int(edition), digest) for edition, digest, name in rows}


def edition_of(case_id: str) -> int:
    """A built-in case that is not yet locked is being written for the latest edition."""
    locked = locked_cases(case_id.partition("/")[0]).get(case_id)
    return locked.edition if locked else LATEST


def built_in_ids() -> set[str]:
    """Without the cost of loading the tables."""
    return {case_id for op in OPERATORS for case_id in locked_cases(op)}
