"""Writes cases as rows of a case table."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from oarlock_conformance.cases.case import GRAPH, Case, Expectation
from oarlock_conformance.cases.graphs import Graph
from oarlock_conformance.cases.inline import row_text
from oarlock_conformance.cases.tables import load_outlines
from oarlock_conformance.cases.values import as_written
from oarlock_conformance.files import updating, write_text
from oarlock_conformance.worker.wire import encode, tensors_in

MAX_WRITTEN_HEX = 2**15  # a longer result is left to the reference, so that the table stays small


def saved_ids(path: Path) -> set[str]:
    return {case.id for case in load_outlines(path)} if path.exists() else set()


def save(cases: Iterable[Case], path: Path) -> None:
    """Adds to the table those that it lacks, and leaves the rest of it as it is."""
    with updating(path):
        present = saved_ids(path)
        text = path.read_text("utf-8-sig") if path.exists() else "format = 1\n"
        write_text(path, text + "".join(_row(case) for case in cases if case.id not in present))


def _row(case: Case) -> str:
    fields: dict[str, Any] = {"op": case.op, "name": case.id.partition("/")[2], "why": case.why}
    if case.call == GRAPH:
        graph = Graph.of(case)
        fields |= {f"args.{name}": as_written(encode(each)) for name, each in graph.feed.items()}
        fields["nodes"] = [{"out": node.out, "op": node.op, **node.args} for node in graph.nodes]
        return row_text(
            fields | {"outputs": graph.outputs, "forms": case.forms, "result": "reference"}
        )
    fields |= {"call": case.call} if case.call != case.op else {}
    fields |= {"may_overwrite": case.may_overwrite} if case.may_overwrite else {}
    fields |= {f"args.{name}": as_written(value) for name, value in case.args.items()}
    changed = {k: v for k, v in (case.before or {}).items() if v != case.args.get(k)}
    if case.before is not None:
        fields["before"] = {name: as_written(value) for name, value in changed.items()}
    previous = None
    for profile, expectation in case.expect.items():
        prefix = f'profiles."{profile}".' if previous else ""
        if expectation != previous:
            fields |= {prefix + key: value for key, value in _stated(expectation).items()}
        previous = expectation
    return row_text(fields)


def _stated(expectation: Expectation) -> dict[str, Any]:
    first, *others = expectation.outcomes
    outcomes = [{"error": first.error} if first.error else {"result": _result(first.result)}]
    outcomes += [{"result": as_written(other.result)} for other in others]  # beside a refusal
    return {"level": expectation.level} | (
        outcomes[0] if len(outcomes) == 1 else {"outcomes": outcomes}
    )


def _result(value: Any) -> Any:
    is_long = sum(len(tensor["hex"]) + 64 for tensor in tensors_in(value)) > MAX_WRITTEN_HEX
    return "reference" if is_long else as_written(value)
