"""Puts a function's arguments into an operator's graph slots, as its record says."""

from __future__ import annotations

from typing import Any, NamedTuple

from oarlock_conformance.adapters.paddle.spelling import Named, Spelling
from oarlock_conformance.worker.load import RECORDS
from oarlock_conformance.worker.slots import node_of, returned_outputs
from oarlock_conformance.worker.wire import arrays_in


class Node(NamedTuple):
    """One operator in a graph. An output is a list of flags, which say what is wanted, or None."""

    type: str
    inputs: Named
    attrs: Named
    outputs: dict[str, list[bool] | None]


def op_of(graph_type: str, attrs: Named) -> str | None:
    for op, record in RECORDS.items():
        flags = [each for each in record["attributes"] if each["form"] == "tells"]
        is_told = all(bool(attrs.get(each["name"])) == each["default"] for each in flags)
        if is_told and graph_type in (record["graph_type"], *record["other_types"]):
            return op
    return None


def node_for(spelling: Spelling, arguments: Named) -> Node:
    """The node that Paddle's own Python function would put in a graph."""
    record = RECORDS[spelling.op]
    inputs, attrs = node_of(record, arguments)
    plain = [each for each in record["attributes"] if each["form"] == "plain"]
    for name, value in arguments.items():
        attribute = next((a["name"] for a in plain if a["argument"] == name), None)
        if attribute and isinstance(value, list) and arrays_in(value):  # it has the known sizes
            attrs[attribute] = [spelling.unknown_size if arrays_in(s) else s for s in value]
    return node_of_type(
        spelling, record["graph_type"], inputs, attrs | spelling.attributes(arguments)
    )


def node_of_type(
    spelling: Spelling, graph_type: str, inputs: Named, attrs: Named, outputs: Any = None
) -> Node:
    """With the named outputs, or else those of the record."""
    op = op_of(graph_type, attrs)
    forms = {slot["name"]: slot["form"] for slot in RECORDS[op]["outputs"]} if op else {}
    if op and graph_type in RECORDS[op]["other_types"]:
        forms = dict(zip(returned_outputs(RECORDS[op], graph_type), forms.values()))
    if outputs is None:
        outputs = list(forms) or ["Out"]
    if not all(isinstance(name, str) for name in outputs):
        raise NotImplementedError("Paddle's graph names its slots only with text")
    names = [*outputs, *(name for name in forms if forms[name] == "unused")]
    wanted = {
        name: [True] * spelling.list_length(inputs, attrs) if forms.get(name) == "list" else None
        for name in names
    }
    return Node(graph_type, inputs, attrs, wanted)


def has_fed_sizes(op: str, arguments: Named) -> bool:
    """Whether tensors stand where an attribute could."""
    values = [arguments.get(attribute["argument"]) for attribute in RECORDS[op]["attributes"]]
    return bool(arrays_in(values))
