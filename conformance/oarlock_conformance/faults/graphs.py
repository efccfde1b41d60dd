"""Cuts a failing graph down to the nodes that show its fault."""

import hashlib

import msgspec

from oarlock_conformance.cases.case import Case
from oarlock_conformance.cases.graphs import Graph
from oarlock_conformance.faults.shrink import shrink
from oarlock_conformance.faults.symptoms import symptom_of
from oarlock_conformance.run.results import Result
from oarlock_conformance.run.runner import Runner


def generated_case(graph: Graph, form: str) -> Case:
    """Named after its last node and its content."""
    case = graph.case(f"{graph.nodes[-1].op}/", "Found by fuzzing.", forms=[form])
    digest = hashlib.sha256(msgspec.json.encode([case.args, form])).hexdigest()[:10]
    return msgspec.structs.replace(case, id=f"{case.id}fuzz-graph-{digest}")


def smallest_graph(runner: Runner, case: Case, failure: Result) -> tuple[Case, Result]:
    graph, smallest = Graph.of(case), (case, failure)

    def shows(positions: list[int]) -> bool:
        nonlocal smallest
        part = generated_case(graph.part(positions, runner.backend.profile), failure.form or "")
        result = runner.run(part)
        if (
            result.verdict != failure.verdict
            or symptom_of(result).wording != symptom_of(failure).wording
        ):
            return False
        smallest = part, result
        return True

    shrink(range(len(graph.nodes)), shows)
    return smallest
