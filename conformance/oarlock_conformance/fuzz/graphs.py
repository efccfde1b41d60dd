"""A generated call as a graph holds it, for `run_op`. The operator's record says how."""

from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import Call, Draw
from oarlock_reference.spec import Attribute, Input, Operator, Output


def as_graph(draw: Draw, operator: Operator, call: Call) -> Call:
    """Now and then with a slot left out. The call itself if an argument fits no slot."""
    inputs: dict[str, Any] = {}
    attrs = dict(call.graph_attrs)
    places: list[Input | Attribute] = [*operator.inputs, *operator.attributes]
    for argument, value in call.args.items():
        fitting = [
            (place, held)
            for place in places
            if place.argument == argument and (held := _held_in(place, value)) is not None
        ]
        if not fitting:
            return call
        place, held = fitting[draw(st.integers(0, len(fitting) - 1))]
        (inputs if isinstance(place, Input) else attrs)[place.name] = held

    outputs = [slot.name for slot in operator.outputs if slot.form != "unused"]
    naturals = call.natural if len(outputs) > 1 else [call.natural]
    natural = None if call.natural is None else dict(zip(outputs, naturals))
    # Only where the operator has a rule for it: elsewhere Paddle is undefined.
    slots: list[Input | Output] = [*operator.inputs, *operator.outputs]
    checked = [slot.name for slot in slots if slot.missing_rule]
    if checked and draw(st.integers(0, 3)) == 3:
        missing, natural = draw(st.sampled_from(checked)), None
        inputs.pop(missing, None)
        outputs = [name for name in outputs if name != missing]
    return replace(
        call,
        args={"type": operator.graph_type, "inputs": inputs, "attrs": attrs, "outputs": outputs},
        function="run_op",
        natural=natural,
        may_overwrite=["inputs"] if call.may_overwrite else [],
    )


def _held_in(place: Input | Attribute, value: Any) -> Any:
    """The value as this slot or attribute holds it, or None if it cannot."""
    entries = value if isinstance(value, list) else [value]
    if isinstance(place, Attribute):
        is_plain = isinstance(value, str | float) or all(map(_is_int32, entries))
        return value if place.holds(str(place.argument), value) and is_plain else None
    if place.form == "integer":
        return np.array([value], "int32") if _is_int32(value) else None
    if place.form == "tensor":
        return value if isinstance(value, np.ndarray | tuple) else None
    is_tensors = isinstance(value, list) and all(isinstance(each, np.ndarray) for each in entries)
    return value if is_tensors and value else None


def _is_int32(value: Any) -> bool:
    return isinstance(value, int) and -(2**31) <= value < 2**31
