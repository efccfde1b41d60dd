"""Puts a function's arguments into an operator's graph slots, as its record says."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from oarlock_conformance.adapters.arrays import arrays_in
from oarlock_conformance.adapters.paddle.spelling import Named, Spelling
from oarlock_conformance.worker.load import RECORDS


class Node(NamedTuple):
    """One operator in a graph. An output is a list of flags, which say what is wanted, or None."""

    type: str
    inputs: Named
    attrs: Named
    outputs: dict[str, list[bool] | None]


def op_of(graph_type: str) -> str | None:
    return next((op for op, record in RECORDS.items() if record["graph_type"] == graph_type), None)


def node_for(spelling: Spelling, arguments: Named) -> Node:
    """The node that Paddle's own Python function would put in a graph."""
    record = RECORDS[spelling.op]
    inputs, attrs = {}, {}
    for name, value in arguments.items():
        slots = [slot for slot in record["inputs"] if slot["argument"] == name]
        attribute = next((a["name"] for a in record["attributes"] if a["argument"] == name), None)
        if attribute and not any(True for _ in arrays_in(value)):
            attrs[attribute] = value
            continue
        is_list = isinstance(value, list)
        slot = next((slot["name"] for slot in slots if (slot["form"] == "list") == is_list), None)
        if slot is None:
            raise NotImplementedError(f"Paddle's graph has no slot for {name} in this form")
        if attribute and is_list:
            attrs[attribute] = [spelling.unknown_size if _is_fed(size) else size for size in value]
            value = [size if _is_fed(size) else np.array([size], np.int32) for size in value]
        inputs[slot] = value
    return node_of_type(
        spelling, record["graph_type"], inputs, attrs | spelling.attributes(arguments)
    )


def node_of_type(
    spelling: Spelling, graph_type: str, inputs: Named, attrs: Named, outputs: Any = None
) -> Node:
    """With the named outputs, or else those of the record."""
    op = op_of(graph_type)
    forms = {slot["name"]: slot["form"] for slot in RECORDS[op]["outputs"]} if op else {}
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


def returned_outputs(op: str) -> list[str]:
    return [slot["name"] for slot in RECORDS[op]["outputs"] if slot["form"] != "unused"]


def has_fed_sizes(op: str, arguments: Named) -> bool:
    """Whether tensors stand where an attribute could."""
    values = [arguments.get(attribute["argument"]) for attribute in RECORDS[op]["attributes"]]
    return any(True for _ in arrays_in(values))


def _is_fed(size: Any) -> bool:
    return isinstance(size, np.ndarray)
