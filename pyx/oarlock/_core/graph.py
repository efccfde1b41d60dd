"""run_op: the operators by the type, slot and attribute names of a Paddle graph."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from oarlock._core.arguments import as_tensor
from oarlock._core.attributes import arguments_in, is_told_by
from oarlock._core.catalogue import OPERATORS
from oarlock._core.dispatch import find_profile
from oarlock._core.errors import InvalidArgumentError, NotFoundError, UnimplementedError, refusal
from oarlock._core.foreign import is_tensor
from oarlock._core.profiles import Profile
from oarlock._core.records import Attribute, Input, Operator, Output, kernel

MAPS = dict, Mapping  # the first is much the quicker to test
# Paddle puts these attributes on every operator. None bears on the result.
BOOKKEEPING = frozenset(
    {
        "@ALL_KERNELS_MUST_COMPUTE_RUNTIME_SHAPE@",
        "ALL_KERNELS_MUST_COMPUTE_RUNTIME_SHAPE",
        "all_kernels_must_compute_runtime_shape",
        "is_test",
        "mkldnn_data_type",
        "onednn_data_type",
        "op_callstack",
        "op_device",
        "op_namescope",
        "op_role",
        "op_role_var",
        "use_cudnn",
        "use_mkldnn",
        "use_onednn",
        "use_quantizer",
        "with_quant_attr",
    }
)


class Names(NamedTuple):
    """An operator's, as sets. A node that has the right ones is spared the search for a fault."""

    returned: list[str]
    inputs: set[str]
    attributes: set[str]
    needed_inputs: set[str]
    needed_attributes: set[str]


def run_op(
    type: str,
    inputs: Mapping[str, Any],
    attrs: Mapping[str, Any] | None = None,
    outputs: Sequence[str] | None = None,
    *,
    profile: str = "original",
) -> dict[str, Any]:
    """Run an operator as a Paddle graph holds it, and return its result by output slot.

    A slot holds a tensor or a list of tensors, and an empty list means that it is absent.

    >>> run_op("expand_v2", {"X": np.array([1, 2])}, {"shape": [2, 2]})["Out"].tolist()
    [[1, 2], [1, 2]]
    """
    operator, names = _find_operator(type, attrs, find_profile("run_op", profile))
    op, returned = operator.name, names.returned
    if not operator.executable:
        raise refusal(op, "not_executable", "a primitive cannot run", UnimplementedError)
    attrs = {} if attrs is None else attrs
    outputs = returned if outputs is None else outputs
    if not (isinstance(inputs, MAPS) and isinstance(attrs, MAPS)):
        raise refusal(op, "call.argument_form", "inputs and attrs must map names to values")
    if not isinstance(outputs, (list, tuple)):
        raise refusal(op, "call.argument_form", f"outputs is {outputs!r}, not a list of names")

    filled = {name: value for name, value in inputs.items() if not _is_absent(value)}
    attrs = _without_unset(operator, attrs)
    if not (names.needed_inputs <= filled.keys() and names.needed_attributes <= attrs.keys()):
        _check_inputs_given(operator, filled, attrs)
    if outputs is not returned:
        _check_outputs_given(operator, [name for name in outputs if isinstance(name, str)])
    if not (names.inputs.issuperset(inputs) and names.attributes.issuperset(attrs)):
        _check_known(op, "input", operator.inputs, inputs)
        own = [name for name in attrs if name not in BOOKKEEPING]
        _check_known(op, "attribute", operator.attributes, own)
    if outputs is not returned:
        _check_known(op, "output", operator.outputs, outputs)
    if operator.graph_profile:
        profile = operator.graph_profile.label
    function = kernel(operator.family, operator.node or op)
    result = function(**_arguments(operator, filled, attrs), profile=profile)
    return dict(zip(returned, result if len(returned) > 1 else [result], strict=True))


@cache
def _operators_by_type(profile: Profile) -> dict[str, list[tuple[Operator, Names]]]:
    by_type: dict[str, list[tuple[Operator, Names]]] = {}
    for operator in (each for each in OPERATORS.values() if profile in each.profiles):
        by_type.setdefault(operator.graph_type, []).append((operator, _names_of(operator)))
        for graph_type, name in operator.other_types.items():
            renamed = operator._replace(outputs=(operator.outputs[0]._replace(name=name),))
            by_type[graph_type] = [(renamed, _names_of(renamed))]
    return by_type


def _names_of(operator: Operator) -> Names:
    return Names(
        [slot.name for slot in operator.outputs if slot.form != "unused"],
        {slot.name for slot in operator.inputs},
        {attribute.name for attribute in operator.attributes} | BOOKKEEPING,
        {slot.name for slot in operator.inputs if slot.required},
        {attribute.name for attribute in operator.attributes if attribute.required},
    )


def _find_operator(graph_type: object, attrs: Any, profile: Profile) -> tuple[Operator, Names]:
    by_type = _operators_by_type(profile)
    for operator, names in by_type.get(graph_type, ()) if isinstance(graph_type, str) else ():
        if is_told_by(operator, attrs if isinstance(attrs, MAPS) else {}):
            return operator, names
    known = sorted(by_type)
    detail = f"type is {graph_type!r}, but must be one of {', '.join(known)}"
    raise refusal("run_op", "call.known_type", detail, NotFoundError)


def _without_unset(operator: Operator, attrs: Mapping[str, Any]) -> Mapping[str, Any]:
    for attribute in operator.attributes:
        if attribute.unset is not None and attribute.name in attrs:
            value = attrs[attribute.name]
            if type(value) is type(attribute.unset) and value == attribute.unset:
                attrs = {name: kept for name, kept in attrs.items() if name != attribute.name}
    return attrs


def _check_inputs_given(
    operator: Operator, inputs: Collection[str], attrs: Collection[str]
) -> None:
    for slot in operator.inputs:
        if slot.required and slot.name not in inputs:
            stand_ins = (each.name for each in operator.attributes if each.argument == slot.unless)
            if slot.unless and any(name in attrs for name in stand_ins):
                continue
            # To the operator's own rule an absent list is an empty one: invalid, not missing.
            is_empty = slot.missing_rule and slot.form == "list"
            raise refusal(
                operator.name,
                slot.missing_rule or "call.slot_given",
                f"the input {slot.name} is missing",
                InvalidArgumentError if is_empty else NotFoundError,
            )
    for attribute in operator.attributes:
        if attribute.required and attribute.name not in attrs:
            detail = f"the attribute {attribute.name} is missing"
            raise refusal(operator.name, "call.slot_given", detail, NotFoundError)


def _check_outputs_given(operator: Operator, outputs: Collection[str]) -> None:
    for output in operator.outputs:
        if output.form != "unused" and output.name not in outputs:
            rule = output.missing_rule or "call.slot_given"
            detail = f"the output {output.name} is missing"
            raise refusal(operator.name, rule, detail, NotFoundError)


def _check_known(
    op: str, kind: str, declared: Sequence[Input | Attribute | Output], given: Collection[object]
) -> None:
    for name in given:
        for entry in declared if isinstance(name, str) else ():
            if entry.name == name:
                break
        else:
            names = ", ".join(entry.name for entry in declared)
            detail = f"there is no {kind} {name!r}; it has {names or 'none'}"
            raise refusal(op, "call.known_name", detail)


def _arguments(
    operator: Operator, inputs: Mapping[str, Any], attrs: Mapping[str, Any]
) -> dict[str, Any]:
    """The function's keywords, each from the first slot or attribute that is present for it."""
    arguments: dict[str, Any] = {}
    for slot in operator.inputs:
        if slot.name in inputs:
            contents = _contents(operator.name, slot, inputs[slot.name])
            if slot.argument:
                arguments.setdefault(slot.argument, contents)
            if slot.form == "number":
                arguments.setdefault("dtype", contents.dtype)
    return arguments_in(operator, attrs) | arguments


def _contents(op: str, slot: Input, value: Any) -> Any:
    if slot.form == "list":
        return value if isinstance(value, list) else [value]
    # A list of numbers is one tensor.
    if isinstance(value, list) and all(map(_is_slot_entry, value)):
        if len(value) > 1:
            detail = f"the input {slot.name} takes one tensor, not {len(value)}"
            raise refusal(op, "call.argument_form", detail)
        value = value[0]
    if slot.form == "shape":
        empty = as_tensor(op, slot.name, value)
        return np.broadcast_to(np.empty((), empty.dtype), empty.shape[1:])
    return as_tensor(op, slot.name, value) if slot.form in ("integer", "number") else value


def _is_absent(value: Any) -> bool:
    return value is None or (isinstance(value, list) and not value)


def _is_slot_entry(entry: Any) -> bool:
    """An array, or the tuple of a LoDTensor."""
    is_array = is_tensor(entry) and not isinstance(entry, np.generic)
    return is_array or isinstance(entry, tuple)
