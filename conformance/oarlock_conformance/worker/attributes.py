"""The forms in which a node's attributes hold arguments. A record's `Attribute` describes them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from oarlock_conformance.worker.wire import arrays_in

Named = dict[str, Any]

DTYPE_NUMBERS = {
    **{"bool": 0, "int16": 1, "int32": 2, "int64": 3, "float16": 4, "float32": 5, "float64": 6},
    **{"uint8": 20, "int8": 21, "bfloat16": 22, "complex64": 23, "complex128": 24},
}
DTYPE_NAMES = {number: name for name, number in DTYPE_NUMBERS.items()}


def coded(attributes: list[Named], value: Any) -> Named:
    """The attributes of one argument, of which the first is not plain."""
    first, last = attributes[0]["name"], attributes[-1]["name"]
    form = attributes[0]["form"]
    if form == "omits":
        is_omitted = value is None or not np.size(value)
        return {first: is_omitted, last: 0 if value is None else value}
    if value is None:
        return {}
    if form == "dtype" and value in DTYPE_NUMBERS:
        return {first: DTYPE_NUMBERS[value]}
    if form == "text" and isinstance(value, (int, float)):
        return {first: repr(+value), last: float(value)}
    if form == "entry" and len(value) <= len(attributes):
        return {each["name"]: entry for each, entry in zip(attributes[::-1], value[::-1])}
    raise NotImplementedError(f"Paddle's graph has no attribute for {value!r}")


def required_of(record: Named) -> Named:
    """Those that feed nothing, and that every node of the operator has."""
    own = [each for each in record["attributes"] if each["form"] in ("fixed", "tells")]
    return {each["name"]: each["default"] for each in own if each["required"]}


def fed_by(record: Named, attrs: Mapping[str, Any]) -> Named:
    arguments: Named = {}
    omitted = set()
    for attribute in record["attributes"]:
        value, form = attrs.get(attribute["name"], attribute["default"]), attribute["form"]
        if value is None or not (arrays_in(value) or value != attribute["unset"]):
            continue
        if form == "omits":
            omitted.update([attribute["argument"]] * bool(value))
        elif form == "entry":
            if value > 0:
                arguments.setdefault(attribute["argument"], []).append(value)
        elif form == "dtype":
            if value in DTYPE_NAMES:
                arguments[attribute["argument"]] = DTYPE_NAMES[value]
        elif form == "text":
            arguments[attribute["argument"]] = (int if value.lstrip("-").isdigit() else float)(
                value
            )
        else:
            arguments.setdefault(attribute["argument"], value)
    return {name: value for name, value in arguments.items() if name not in omitted}
