"""Between a call's arguments and a node's slots and attributes, as an operator's record says.

A record comes as plain data here, since a backend's environment has no reference to import.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from oarlock_conformance.worker.attributes import coded, fed_by, required_of
from oarlock_conformance.worker.wire import arrays_in, dtype_named

Named = dict[str, Any]


class Place(NamedTuple):
    """A slot or an attribute, with an argument as it holds that."""

    form: str  # the slot's, or "attribute"
    name: str
    held: Any


def places_for(record: Named, argument: str, value: Any) -> list[Place]:
    """Those that can hold the value. The first is where Paddle's Python function would put it."""
    attributes = [each for each in record["attributes"] if each["argument"] == argument]
    slots = [each for each in record["inputs"] if each["argument"] == argument]
    if attributes and not arrays_in(value):
        places = [Place("attribute", a["name"], value) for a in attributes if _holds(a, value)]
        if is_int32(value):
            tensor = np.array([value], np.int32)
            places += [Place("integer", s["name"], tensor) for s in slots if s["form"] == "integer"]
        return places
    is_list = isinstance(value, list)
    if attributes and is_list:
        value = [each if arrays_in(each) else np.array([each], np.int32) for each in value]
    if isinstance(value, np.ndarray) and any(slot["form"] == "shape" for slot in slots):
        value = np.empty((0, *value.shape), value.dtype)
    return [Place(s["form"], s["name"], value) for s in slots if (s["form"] == "list") == is_list]


def node_of(
    record: Named,
    arguments: Mapping[str, Any],
    choose: Callable[[list[Place]], Place] = itemgetter(0),
) -> tuple[Named, Named]:
    """Its inputs and attributes."""
    inputs: Named = {}
    attrs = required_of(record)
    numbers = {
        each["argument"]: each["name"] for each in record["inputs"] if each["form"] == "number"
    }
    if numbers:
        dtype = dtype_named(arguments["dtype"])
        return {slot: _one_item(arguments[name], dtype) for name, slot in numbers.items()}, attrs
    for argument, value in arguments.items():
        own = [each for each in record["attributes"] if each["argument"] == argument]
        if own and own[0]["form"] != "plain" and not arrays_in(value):
            attrs.update(coded(own, value))
            continue
        if value is None:
            continue
        if not (places := places_for(record, argument, value)):
            raise NotImplementedError(f"Paddle's graph has no slot for {argument} in this form")
        place = choose(places)
        (attrs if place.form == "attribute" else inputs)[place.name] = place.held
    return inputs, attrs


def _one_item(number: Any, dtype: Any) -> Any:
    if isinstance(number, np.ndarray) and number.dtype == dtype:
        return number
    with np.errstate(all="ignore"):
        tensor = np.ravel(np.real(number)).astype(dtype)
    if np.iscomplexobj(number) or (
        dtype.kind != "f" and tensor.tolist() != np.ravel(number).tolist()
    ):
        raise NotImplementedError(f"a tensor of {dtype} cannot hold {number}")
    return tensor


def arguments_of(record: Named, inputs: Mapping[str, Any], attrs: Mapping[str, Any]) -> Named:
    """Each from the first slot or attribute that feeds it."""
    arguments: Named = {}
    for slot in record["inputs"]:
        if tensors := as_list(inputs.get(slot["name"], [])):
            is_list = slot["form"] == "list"
            if slot["form"] == "shape" and isinstance(empty := tensors[0], np.ndarray):
                tensors = [np.broadcast_to(np.zeros((), empty.dtype), empty.shape[1:])]
            arguments.setdefault(slot["argument"], tensors if is_list else tensors[0])
            if slot["form"] == "number":
                arguments.setdefault("dtype", np.asarray(tensors[0]).dtype.name)
    for name, value in fed_by(record, attrs).items():
        arguments.setdefault(name, value)
    return {name: value for name, value in arguments.items() if name}


def with_tensors(record: Named, args: Named, tensors: Named) -> Named:
    """The arguments of a graph's node, which names its tensors."""

    def resolved(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(resolved, value)]
        return tensors[value] if isinstance(value, str) else value

    return {k: value if k in record["words"] else resolved(value) for k, value in args.items()}


def is_overfull(record: Named, inputs: Mapping[str, Any]) -> bool:
    """Whether a slot for one tensor holds several."""
    for_one = [slot["name"] for slot in record["inputs"] if slot["form"] != "list"]
    return any(len(as_list(inputs.get(name))) > 1 for name in for_one)


def having(record: Named, *roles: str) -> list[str]:
    return [argument for argument, role in record["roles"].items() if role in roles]


def returned_outputs(record: Named, graph_type: str = "") -> list[str]:
    if graph_type in record["other_types"]:
        return [record["other_types"][graph_type]]
    return [slot["name"] for slot in record["outputs"] if slot["form"] != "unused"]


def as_list(held: Any) -> list[Any]:
    return held if isinstance(held, list) else [held]


def is_int32(value: Any) -> bool:
    return isinstance(value, int) and -(2**31) <= value < 2**31


def _holds(attribute: Named, value: Any) -> bool:
    """Two attributes may share an argument, one for a count and one for a list."""
    usual = attribute["default"] if attribute["unset"] is None else attribute["unset"]
    return usual is None or isinstance(usual, (list, tuple)) == isinstance(value, (list, tuple))
