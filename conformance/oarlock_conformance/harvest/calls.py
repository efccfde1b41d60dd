"""A recorded node as a call of one of our operators, with its sizes in the form that they had."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from oarlock_conformance.cases.case import keywords_of
from oarlock_conformance.cases.outputs import result_of
from oarlock_conformance.cases.records import plain_records
from oarlock_conformance.harvest.trace import Node, Recorded, Trace
from oarlock_conformance.worker.attributes import DTYPE_NUMBERS
from oarlock_conformance.worker.slots import arguments_of, as_list
from oarlock_conformance.worker.wire import Tensor, arrays_in
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import Operator, Output

Named = dict[str, Any]

ONE_NUMBER = ("ArrayLike", "Integer", "Integer | None")  # as the stubs of such arguments have it
# A saved model computes no gradient.
FORWARD = [each for each in OPERATORS.values() if each.executable and not each.gradient_of]
# Each of PIR's types, with our operator and the arguments that PIR names otherwise.
PIR_TYPES = {
    f"pd_op.{name}{in_place}": (operator.name, renamed)
    for operator in FORWARD
    for name, renamed in {operator.name: {}, **operator.pir}.items()
    for in_place in ("", "_")
}
# Two operators may share one type of the older format.
OPS_OF_TYPE = {pir_type: [op] for pir_type, (op, _) in PIR_TYPES.items()} | {
    kind: [each.name for each in FORWARD if kind in (each.graph_type, *each.other_types)]
    for operator in FORWARD
    for kind in (operator.graph_type, *operator.other_types)
}
OP_OF_TYPE = {kind: " or ".join(ops) for kind, ops in OPS_OF_TYPE.items()}


class Call(NamedTuple):
    """With the model's own tensors. One variable that is passed twice is one array."""

    op: str
    function: str
    args: Named
    result: Any  # what Paddle gave
    profiles: list[str]  # under one of which it gave that
    declared: dict[str, list[list[int]]] = {}  # if the model leaves any size of these open


def calls_in(trace: Trace) -> Iterator[tuple[Node, Call | None]]:
    """Each node of an operator that we have, and its call if its tensors were recorded."""
    stacks: dict[str, Any] = {}
    for node in trace.nodes:
        if node.type in OP_OF_TYPE:
            yield node, _Translation(trace, node, stacks).call() if node.outputs else None
            if node.type == "pd_op.stack" and isinstance(out := node.outputs.get("0"), Recorded):
                stacks[out.variable] = node.inputs["x"]


class _Translation:
    def __init__(self, trace: Trace, node: Node, stacks: dict[str, Any]) -> None:
        """`stacks` has the parts of each tensor that PIR has stacked so far."""
        self._trace, self._node, self._stacks = trace, node, stacks
        candidates = [OPERATORS[op] for op in OPS_OF_TYPE[node.type]]
        own = (each for each in candidates if each.has_node(node.type, node.attrs))
        self._type = node.type.removeprefix("pd_op.").removesuffix("_")
        self._operator = next(own, candidates[0]).as_type(self._type)
        self._tensors: dict[str, Tensor] = {}
        self._constants: set[int] = set()
        self._declared: dict[int, list[int]] = {}

    def call(self) -> Call:
        node, operator = self._node, self._operator
        if node.type in PIR_TYPES:
            inputs, attrs = self._from_pir()
        else:
            inputs = {slot: self._held(held) for slot, held in node.inputs.items() if held}
            attrs = node.attrs
        outputs = [self._output(slot) for slot in operator.returned]
        profiles = self._trace.profiles
        if operator.graph_profile and node.type.removeprefix("pd_op.") == operator.graph_type:
            profiles = [operator.graph_profile]

        args = arguments_of(plain_records()[operator.name], inputs, attrs)
        declared = {
            name: [
                self._declared[id(each)]
                for each in arrays_in(args.get(name))
                if id(each) in self._declared
            ]
            for name, argument in operator.arguments.items()
            if argument.role in ("data", "index", "mask")
        }
        declared = {
            name: shapes for name, shapes in declared.items() if any(-1 in each for each in shapes)
        }
        if self._type in operator.other_types or _needs_graph(operator, args):
            attrs = {
                each.name: attrs[each.name] for each in operator.attributes if each.name in attrs
            }
            args = {"type": operator.graph_type, "inputs": inputs, "attrs": attrs}
            result = result_of(operator.name, "run_op", outputs, self._type)
            return Call(operator.name, "run_op", args, result, profiles, declared)
        sizes = {each.argument for each in operator.attributes}
        args = {
            name: self._as_written_by_user(args[name]) if name in sizes else args[name]
            for name in keywords_of(operator.functions[0])
            if name in args
        }
        for each in operator.inputs:
            if each.form == "integer" and each.name in inputs and each.argument:
                args[each.argument] = np.reshape(inputs[each.name], ())
            elif each.form == "number" and id(args[each.argument or ""]) in self._constants:
                args[each.argument or ""] = args[each.argument or ""].item()
        for name, value in args.items():
            if isinstance(value, float) and not math.isfinite(value):  # a table needs a tensor
                args[name] = np.array(value)
        result = result_of(operator.name, operator.name, outputs)
        return Call(operator.name, operator.name, args, result, profiles, declared)

    def _output(self, slot: Output) -> Any:
        """PIR's results are recorded under their positions."""
        position = str(self._operator.returned.index(slot))
        held = self._node.outputs.get(slot.name) or self._node.outputs[position]
        tensors = [*map(self._trace.tensor, as_list(held))]
        return tensors if slot.form == "list" else tensors[0]

    def _held(self, held: Recorded | list[Recorded]) -> Any:
        if isinstance(held, list):
            return [self._held(each) for each in held]
        tensor = self._tensors.setdefault(held.variable, self._trace.tensor(held))
        fits = len(held.shape) == tensor.ndim and all(
            a in (-1, b) for a, b in zip(held.shape, tensor.shape)
        )
        self._declared[id(tensor)] = held.shape if fits else list(tensor.shape)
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
        plain = [each for each in operator.attributes if each.form in ("plain", "dtype")]
        attributes = {each.argument: each.name for each in reversed(plain)}
        inputs: Named = {}
        attrs = {
            attributes[argument]: value
            for name, value in node.attrs.items()
            if (argument := renamed.get(name, name)) in attributes
        }
        for each in operator.attributes:
            if each.form == "dtype" and each.name in attrs:
                attrs[each.name] = DTYPE_NUMBERS.get(attrs[each.name], -1)
            elif each.form != "plain" and each.name in node.attrs:
                attrs[each.name] = node.attrs[each.name]
        for name, held in node.inputs.items():
            if (argument := renamed.get(name, name)) not in operator.arguments:
                continue  # it is where the node writes in place
            slots = {each.form: each.name for each in operator.inputs if each.argument == argument}
            value = self._held(held)
            if "number" in slots:  # PIR's need not have the result's dtype
                number = inputs[slots["number"]] = value.astype(node.attrs["dtype"])
                self._tensors[f"{name} as a number"] = number  # held, so that its id is not reused
                self._constants.update([id(number)] * (id(value) in self._constants))
            elif argument not in attributes or isinstance(held, list):
                inputs[slots["list" if isinstance(held, list) else "tensor"]] = value
            elif held.is_constant:
                is_one = "integer" in slots or operator.arguments[argument].stub in ONE_NUMBER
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
    if replaceable := [slot.argument for slot in operator.inputs if slot.unless]:
        return any(name not in args for name in replaceable)
    keywords = keywords_of(operator.functions[0])
    return any(np.size(value) for name, value in args.items() if name not in keywords)
