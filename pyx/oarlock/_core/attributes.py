"""Reads a node's attributes as the arguments of its function."""

import reprlib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from oarlock._core.arguments import as_flag, as_integer
from oarlock._core.errors import OperatorError, refusal
from oarlock._core.records import Operator

# By the number that a graph has for each.
DTYPES = {
    **{0: "bool", 1: "int16", 2: "int32", 3: "int64", 4: "float16", 5: "float32", 6: "float64"},
    **{20: "uint8", 21: "int8", 22: "bfloat16", 23: "complex64", 24: "complex128"},
}


def is_told_by(operator: Operator, attrs: Mapping[str, Any]) -> bool:
    """Whether a node of its type is its own, and not that of another which has the same type."""
    for attribute in operator.attributes:
        if attribute.form == "tells" and (attrs.get(attribute.name) is True) != attribute.default:
            return False
    return True


def arguments_in(operator: Operator, attrs: Mapping[str, Any]) -> dict[str, Any]:
    op = operator.name
    arguments: dict[Any, Any] = {}
    omitted: set[str | None] = {None}
    for name, argument, required, default, _, form in operator.attributes:
        if name not in attrs:
            continue
        value = attrs[name]
        if form == "plain":
            arguments.setdefault(argument, value)
        elif form == "text":
            arguments[argument] = _number_in(op, name, value)
        elif form == "omits":
            omitted.update([argument] * as_flag(op, name, value))
        elif form in ("fixed", "tells"):
            if type(value) is not type(default) or value != default:
                raise _malformed(op, name, value, repr(default))
        elif form == "entry":
            if (entry := as_integer(op, name, value)) > 0:
                arguments.setdefault(argument, []).append(entry)
        elif (number := as_integer(op, name, value)) in DTYPES:
            arguments[argument] = DTYPES[number]
        elif number != -1 or required:
            raise _malformed(op, name, value, "Paddle's number for a dtype")
    for attribute in operator.attributes:
        if attribute.default is not None:
            arguments.setdefault(attribute.argument, attribute.default)
    return {name: value for name, value in arguments.items() if name not in omitted}


def _number_in(op: str, name: str, text: Any) -> float:
    if isinstance(text, str):
        with suppress(ValueError):
            return int(text)
        with suppress(ValueError):
            return float(text)
    raise _malformed(op, name, text, "a number as text")


def _malformed(op: str, name: str, value: Any, wanted: str) -> OperatorError:
    detail = f"the attribute {name} is {reprlib.repr(value)}, but must be {wanted}"
    return refusal(op, "call.argument_form", detail)
