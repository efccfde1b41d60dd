"""A generated call as a graph holds it, for `run_op`. The operator's record says how."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.cases.records import plain_records
from oarlock_conformance.fuzz.parts import Call, Draw
from oarlock_conformance.worker.slots import Place, as_list, is_int32, node_of
from oarlock_reference.spec import Input, Operator, Output


def as_graph(draw: Draw, operator: Operator, call: Call) -> Call:
    """Now and then with a slot left out. The call itself if an argument fits no slot."""

    def choose(places: list[Place]) -> Place:
        if not (usual := [place for place in places if _is_usual(place)]):
            raise NotImplementedError
        return usual[draw(st.integers(0, len(usual) - 1))]

    try:
        inputs, attrs = node_of(plain_records()[operator.name], call.args, choose)
    except (NotImplementedError, OverflowError):
        return call
    attrs = call.graph_attrs | attrs
    outputs = [slot.name for slot in operator.returned]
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


def _is_usual(place: Place) -> bool:
    """Whether a graph can hold it: an attribute has 32 bits, and a slot has tensors."""
    entries = as_list(place.held)
    if place.form == "attribute":
        return all(isinstance(each, str | float) or is_int32(each) for each in entries)
    return bool(entries) and all(isinstance(each, np.ndarray | tuple) for each in entries)
