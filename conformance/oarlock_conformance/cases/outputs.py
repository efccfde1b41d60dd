"""An operator's outputs as a tuple, however many it has and whichever function gave them."""

from collections.abc import Sequence
from typing import Any

from oarlock_conformance.cases.case import GRAPH
from oarlock_conformance.worker.wire import Tensor, arrays_in
from oarlock_reference.catalogue import OPERATORS


def result_of(op: str, call: str, outputs: Sequence[Any], graph_type: str = "") -> Any:
    """What the function `call` returns, from the contents of each output slot."""
    if call == "run_op":
        slots = OPERATORS[op].as_type(graph_type).returned
        return dict(zip([slot.name for slot in slots], outputs, strict=True))
    return tuple(outputs) if len(outputs) > 1 else outputs[0]


def flat_outputs(op: str, result: Any) -> tuple[Tensor, ...]:
    """A result's tensors in the order of the slots, as a model gives them. A LoD is left out."""
    if isinstance(result, dict) and len(result) > 1:
        result = [result[slot.name] for slot in OPERATORS[op].returned]
    return tuple(arrays_in(result, with_lod=False))


def result_of_flat(op: str, call: str, tensors: list[Any], graph_type: str = "") -> Any:
    """From a model's outputs. If they are too few or too many for the slots, they stay a list."""
    if call == GRAPH:
        return tensors
    forms = [slot.form for slot in OPERATORS[op].returned]
    outputs = list(tensors)
    if "list" in forms:  # it takes those that the other slots leave
        first = forms.index("list")
        listed = slice(first, first + len(tensors) - len(forms) + 1)
        outputs[listed] = [tensors[listed]]
    return result_of(op, call, outputs, graph_type) if len(outputs) == len(forms) else tensors
