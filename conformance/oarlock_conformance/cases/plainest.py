"""An operator's plainest valid call, which shows whether a backend computes it at all."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from oarlock_conformance.cases.case import Case, Expectation, Outcome, keywords_of, reference_for
from oarlock_conformance.cases.records import plain_records
from oarlock_conformance.worker.slots import node_of
from oarlock_conformance.worker.wire import encode
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import Operator

PLAINEST_ID = "plainest"  # no case of a table has an id without its operator


@cache
def plainest_case(op: str, as_node: bool = False) -> Case:
    """An operator that cannot run has only its last function, which infers its result."""
    operator = OPERATORS[op]
    function = operator.functions[-1]
    if as_node and operator.executable:
        call, args = "run_op", node_call(operator, operator.plainest)
    else:
        keywords = keywords_of(function)
        call = function.__name__
        args = {name: value for name, value in operator.plainest.items() if name in keywords}
    results = {
        profile: encode(getattr(reference_for(profile), call)(**args))
        for profile in map(str, operator.profiles)
    }
    return Case(
        id=PLAINEST_ID,
        op=op,
        why="Any backend that has the operator can compute this.",
        call=call,
        args={name: encode(value) for name, value in args.items()},
        expect={
            profile: Expectation("required", [Outcome(result=result)])
            for profile, result in results.items()
        },
    )


def node_call(operator: Operator, arguments: Mapping[str, Any]) -> dict[str, Any]:
    own = {name: value for name, value in arguments.items() if name not in operator.arguments}
    fed = {name: value for name, value in arguments.items() if name not in own}
    inputs, attrs = node_of(plain_records()[operator.name], fed)
    return {"type": operator.graph_type, "inputs": inputs, "attrs": attrs | own}
