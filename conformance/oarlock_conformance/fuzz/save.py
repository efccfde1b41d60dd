"""Writes cases as rows of a case table."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from oarlock_conformance.cases.case import Case, Expectation
from oarlock_conformance.cases.tables import load_cases
from oarlock_conformance.cases.values import as_written
from oarlock_conformance.files import updating, write_text


def saved_ids(path: Path) -> set[str]:
    return {case.id for case in load_cases([path])} if path.exists() else set()


def save(cases: Iterable[Case], path: Path) -> None:
    """Adds to the table those that it lacks, and leaves the rest of it as it is."""
    with updating(path):
        present = saved_ids(path)
        text = path.read_text("utf-8-sig") if path.exists() else "format = 1\n"
        write_text(path, text + "".join(_row(case) for case in cases if case.id not in present))


def _row(case: Case) -> str:
    fields: dict[str, Any] = {"op": case.op, "name": case.id.partition("/")[2], "why": case.why}
    fields |= {"call": case.call} if case.call != case.op else {}
    fields |= {"may_overwrite": case.may_overwrite} if case.may_overwrite else {}
    fields |= {f"args.{name}": as_written(value) for name, value in case.args.items()}
    previous = None
    for profile, expectation in case.expect.items():
        prefix = f'profiles."{profile}".' if previous else ""
        if expectation != previous:
            fields |= {prefix + key: value for key, value in _stated(expectation).items()}
        previous = expectation
    return "\n[[case]]\n" + "".join(f"{key} = {_inline(value)}\n" for key, value in fields.items())


def _stated(expectation: Expectation) -> dict[str, Any]:
    outcomes = [
        {"error": outcome.error} if outcome.error else {"result": as_written(outcome.result)}
        for outcome in expectation.outcomes
    ]
    return {"level": expectation.level} | (
        outcomes[0] if len(outcomes) == 1 else {"outcomes": outcomes}
    )


def _inline(value: Any) -> str:
    """One line a value, as the tables have it. TOML writers give each number a line of its own."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_inline(entry)}" for key, entry in value.items()) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
