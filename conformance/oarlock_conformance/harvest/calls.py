"""A recorded node as a call of one of our operators, with its sizes in the form that they had."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from oarlock_conformance.cases.case import keywords_of
from oarlock_conformance.harvest.trace import Node, Recorded, Trace
from oarlock_conformance.worker.wire import Tensor
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import Operator
from oarlock_reference.spec.graph import arguments_in

Named = dict[str, Any]

# PIR's operators and arguments, where their names are not ours.
PIR_NAMES: dict[str, tuple[str, dict[str, str]]] = {
    "concat": ("concat", {"x": "xs"}),
    "embedding": ("embedding", {"x": "ids"}),
    "expand": ("expand_v2", {}),
    "set_value_with_tensor": ("set_value", {"values": "value"}),
    "shape": ("shape", {"input": "x"}),
    "shape64": ("shape", {"input": "x"}),
    "slice": ("slice", {"input": "x"}),
    "split": ("split", {"sections": "num_or_sections"}),
    "split_with_num": ("split", {"num": "num_or_sections"}),
    "squeeze": ("squeeze", {"axis": "axes"}),
    "stack": ("stack", {"x": "xs"}),
    "unsqueeze": ("unsqueeze", {"axis": "axes"}),
}
# A saved model computes no gradient.
FORWARD = [op for op, each in OPERATORS.items() if each.executable and not op.endswith("_grad")]
PIR_TYPES = {
    f"pd_op.{name}{in_place}": PIR_NAMES.get(name, (name, {}))
    for name in [*FORWARD, *PIR_NAMES]
    for in_place in ("", "_")
}
OP_OF_TYPE = {OPERATORS[op].graph_type: op for op in FORWARD} | {
    pir_type: op for pir_type, (op, _) in PIR_TYPES.items()
}


class Call(NamedTuple):
    """With the model's own tensors. One variable that is passed twice is one array."""

    op: str
    function: str
    args: Named
    result: Any  # what Paddle gave
    profiles: list[str]  # under one of which it gave that


def calls_in(trace: Trace) -> Iterator[tuple[Node, Call | None]]:
    """Each node of an operator that we have, and its call if its tensors were recorded."""
    stacks: dict[str, Any] = {}
    for node in trace.nodes:
        if node.type in OP_OF_TYPE:
            yield node, _Translation(trace, node, stacks).call() if node.outputs else None
            if node.type == "pd_op.stack" and isinstance(out := node.outputs.get("out"), Recorded):
                stacks[out.variable] = node.inputs["x"]


def tensors_of(value: Any) -> Iterator[Tensor]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, list | dict):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from tensors_of(entry)


class _Translation:
    def __init__(self, trace: Trace, node: Node, stacks: dict[str, Any]) -> None:
        """`stacks` has the parts of each tensor that PIR has stacked so far."""
        self._trace, self._node, self._stacks = trace, node, stacks
        self._operator = OPERATORS[OP_OF_TYPE[node.type]]
        self._tensors: dict[str, Tensor] = {}
        self._constants: set[int] = set()

    def call(self) -> Call:
        node, operator = self._node, self._operator
        if node.type in PIR_TYPES:
            inputs, attrs = self._from_pir()
        else:
            inputs = {slot: self._held(held) for slot, held in node.inputs.items() if held}
            attrs = node.attrs
        slot = operator.outputs[0]
        held = node.outputs.get(slot.name) or node.outputs["out"]
        results = [*map(self._trace.tensor, held if isinstance(held, list) else [held])]
        result = results if slot.form == "list" else results[0]
        profiles = self._trace.profiles
        if operator.graph_profile and node.type != "pd_op.shape64":
            profiles = [operator.graph_profile]

        args = arguments_in(operator, inputs, attrs)
        if _needs_graph(operator, args):
            attrs = {
                each.name: attrs[each.name] for each in operator.attributes if each.name in attrs
            }
            args = {"type": operator.graph_type, "inputs": inputs, "attrs": attrs}
            return Call(operator.name, "run_op", args, {slot.name: result}, profiles)
        sizes = {each.argument for each in operator.attributes}
        args = {
            name: self._as_written_by_user(args[name]) if name in sizes else args[name]
            for name in keywords_of(operator.functions[0])
            if name in args
        }
        for each in operator.inputs:
            if each.form == "integer" and each.name in inputs and each.argument:
                args[each.argument] = np.reshape(inputs[each.name], ())
        return Call(operator.name, operator.name, args, result, profiles)

    def _held(self, held: Recorded | list[Recorded]) -> Any:
        if isinstance(held, list):
            return [self._held(each) for each in held]
        tensor = self._tensors.setdefault(held.variable, self._trace.tensor(held))
        if held.is_constant:
            self._constants.add(id(tensor))
        return tensor

    def _as_written_by_user(self, sizes: Any) -> Any:
        """Beside one size that is a tensor, Paddle makes tensors of the plain ones too."""
        if not isinstance(sizes, list | tuple):
            return sizes.ravel() if isinstance(sizes, np.ndarray) else sizes
        is_plain = [id(each) in self._constants and abs(each.item()) < 2**31 for each in sizes]
        if all(is_plain):
            return list(sizes)
        return [each.item() if plain else each for each, plain in zip(sizes, is_plain)]

    def _from_pir(self) -> tuple[Named, Named]:
        """The slots and attributes that a .pdmodel would have. PIR's constants are tensors."""
        node, operator = self._node, self._operator
        renamed = PIR_TYPES[node.type][1]
        attributes = {each.argument: each.name for each in reversed(operator.attributes)}
        inputs: Named = {}
        attrs = {
            attributes[argument]: value
            for name, value in node.attrs.items()
            if (argument := renamed.get(name, name)) in attributes
        }
        for name, held in node.inputs.items():
            argument = renamed.get(name, name)
            slots = {each.form: each.name for each in operator.inputs if each.argument == argument}
            value = self._held(held)
            if argument not in attributes or isinstance(held, list):
                inputs[slots["list" if isinstance(held, list) else "tensor"]] = value
            elif held.is_constant:
                is_one = "integer" in slots
                attrs[attributes[argument]] = value.item() if is_one else value.ravel().tolist()
            elif "list" in slots and held.variable in self._stacks and value.ndim == 1:
                inputs[slots["list"]] = self._held(self._stacks[held.variable])
            elif slot := slots.get("integer") or slots.get("tensor"):
                inputs[slot] = value.ravel()
            elif slots:
                inputs[slots["list"]] = [*value.reshape(-1, 1)]
            else:  # only the function takes it as a tensor
                attrs[attributes[argument]] = value.ravel()
        return inputs, attrs


def _needs_graph(operator: Operator, args: Named) -> bool:
    """Any backend has the functions, so `run_op` is kept for the nodes that they cannot express."""
    if operator.name == "set_value":
        return "value" not in args
    return operator.name == "strided_slice" and bool(args["decrease_axis"])
