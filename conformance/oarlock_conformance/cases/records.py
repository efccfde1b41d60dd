"""The operators' records as plain data, for the worker, which has no reference to import."""

from functools import cache
from typing import Any

from oarlock_conformance.cases.case import keywords_of
from oarlock_conformance.worker.slots import arguments_of
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import Attribute, Input, Output


@cache
def plain_records() -> dict[str, Any]:
    return {
        name: {
            "functions": {each.__name__: keywords_of(each) for each in operator.functions},
            "roles": {name: argument.role for name, argument in operator.arguments.items()},
            "lod_argument": operator.lod_argument,
            "gradient_of": operator.gradient_of,
            "words": operator.meaning("word", "dtype"),
            "graph_type": operator.graph_type,
            "other_types": dict(operator.other_types),
            "inputs": [_plain(slot) for slot in operator.inputs],
            "attributes": [_plain(attribute) for attribute in operator.attributes],
            "outputs": [_plain(slot) for slot in operator.outputs],
            "graph_profile": operator.graph_profile,
            "profiles": list(operator.profiles),
        }
        for name, operator in OPERATORS.items()
    }


def own_arguments(op: str, args: dict[str, Any]) -> dict[str, Any]:
    """Those of the operator's own function, from a call of that or of `run_op`."""
    if "inputs" not in args:
        return args
    return arguments_of(plain_records()[op], args["inputs"], args.get("attrs") or {})


def _plain(slot: Input | Attribute | Output) -> dict[str, Any]:
    return {field: value for field, value in slot._asdict().items() if field != "missing_rule"}
