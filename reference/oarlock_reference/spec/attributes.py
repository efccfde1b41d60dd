"""The arguments that a node's attributes hold, each in the form that its record says."""

from collections.abc import Mapping
from typing import Any

from oarlock_reference.spec.arguments import as_flag, as_integer
from oarlock_reference.spec.record import Attribute, Operator
from oarlock_reference.spec.rules import ARGUMENT_FORM

DTYPE_NUMBERS = {
    **dict(enumerate(["bool", "int16", "int32", "int64", "float16", "float32", "float64"])),
    **dict(enumerate(["uint8", "int8", "bfloat16", "complex64", "complex128"], 20)),
}
OMITTED = object()


def fed_by(operator: Operator, attrs: Mapping[str, Any]) -> dict[str | None, Any]:
    """Of two attributes for one argument, the first wins."""
    op, arguments = operator.name, dict[str | None, Any]()
    for attribute in operator.attributes:
        if attribute.name not in attrs and attribute.default is None:
            continue
        value = attrs.get(attribute.name, attribute.default)
        if attribute.form == "entry":
            if (entry := as_integer(op, attribute.name, value)) > 0:
                arguments.setdefault(attribute.argument, []).append(entry)
        elif attribute.form == "omits":
            if as_flag(op, attribute.name, value):
                arguments[attribute.argument] = OMITTED
        elif attribute.form == "dtype":
            if (number := as_integer(op, attribute.name, value)) != -1 or attribute.required:
                arguments[attribute.argument] = _dtype_name(op, number)
        else:
            arguments.setdefault(attribute.argument, _held(op, attribute, value))
    return {name: value for name, value in arguments.items() if value is not OMITTED}


def _dtype_name(op: str, number: int) -> str:
    if number not in DTYPE_NUMBERS:
        raise ARGUMENT_FORM.broken(f"Paddle has no dtype with the number {number}", op)
    return DTYPE_NUMBERS[number]


def _held(op: str, attribute: Attribute, value: Any) -> Any:
    name, default = attribute.name, attribute.default
    if attribute.form in ("fixed", "tells") and repr(value) != repr(default):
        raise ARGUMENT_FORM.broken(f"{name} is {value!r}, not {default!r}", op)
    if attribute.form != "text":
        return value
    if isinstance(value, str):
        for kind in (int, float):
            try:
                return kind(value)
            except ValueError:
                pass
    raise ARGUMENT_FORM.broken(f"{name} is {value!r}, not a number as text", op)
