"""Calls an operator through its graph slots and attributes, as its record says."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from oarlock_reference.spec.arguments import as_list, as_tensor
from oarlock_reference.spec.attributes import fed_by
from oarlock_reference.spec.record import Input, Operator
from oarlock_reference.spec.rules import ARGUMENT_FORM, KNOWN_NAME, SLOT_GIVEN

# Paddle puts these on every operator. None bears on the result.
BOOKKEEPING = {
    *("op_role", "op_role_var", "op_namescope", "op_callstack", "op_device"),
    *("with_quant_attr", "use_quantizer", "use_cudnn", "is_test"),
    *("use_mkldnn", "mkldnn_data_type", "use_onednn", "onednn_data_type"),
    # One hint about when to infer shapes, as each release and each kind of operator spells it.
    *("all_kernels_must_compute_runtime_shape", "ALL_KERNELS_MUST_COMPUTE_RUNTIME_SHAPE"),
    "@ALL_KERNELS_MUST_COMPUTE_RUNTIME_SHAPE@",
}


def run_graph(
    operator: Operator, inputs: Any, attrs: Any, outputs: Any, profile: str
) -> dict[str, Any]:
    op, function = operator.name, operator.node or operator.functions[0]
    if not operator.executable:
        function(inputs, attrs, profile=profile)
    attrs = {} if attrs is None else attrs
    if not isinstance(inputs, Mapping) or not isinstance(attrs, Mapping):
        raise ARGUMENT_FORM.broken("inputs and attrs must be mappings", op)
    returned = [slot.name for slot in operator.returned]
    outputs = returned if outputs is None else as_list(op, "outputs", outputs)

    attrs = _set_attributes(operator, attrs)
    _check_given(operator, inputs, attrs, outputs)
    _check_known(operator, inputs, attrs, outputs)

    result = function(
        **arguments_in(operator, inputs, attrs), profile=operator.graph_profile or profile
    )
    return dict(zip(returned, result if len(returned) > 1 else [result]))


def _set_attributes(operator: Operator, attrs: Any) -> dict[str, Any]:
    unset = {each.name: each.unset for each in operator.attributes if each.unset is not None}
    return {
        name: value
        for name, value in attrs.items()
        if name not in BOOKKEEPING
        and not (name in unset and type(value) is type(unset[name]) and value == unset[name])
    }


def _check_given(operator: Operator, inputs: Any, attrs: Any, outputs: Any) -> None:
    op = operator.name
    fed = [each.argument for each in operator.attributes if each.argument and each.name in attrs]
    for slot in operator.inputs:
        if slot.required and slot.unless not in fed and _is_absent(inputs.get(slot.name)):
            raise (slot.missing_rule or SLOT_GIVEN).broken(f"{slot.name} is missing", op)
    for attribute in operator.attributes:
        if attribute.required and attribute.name not in attrs:
            raise SLOT_GIVEN.broken(f"{attribute.name} is missing", op)
    named = [name for name in outputs if isinstance(name, str)]
    for output in operator.outputs:
        if output.form != "unused" and output.name not in named:
            raise (output.missing_rule or SLOT_GIVEN).broken(f"{output.name} is missing", op)


def _check_known(operator: Operator, inputs: Any, attrs: Any, outputs: Any) -> None:
    for known, used in [
        ([slot.name for slot in operator.inputs], inputs),
        ([attribute.name for attribute in operator.attributes], attrs),
        ([output.name for output in operator.outputs], outputs),
    ]:
        for name in used:
            if not isinstance(name, str) or name not in known:
                raise KNOWN_NAME.broken(f"it has no slot or attribute {name!r}", operator.name)


def arguments_in(operator: Operator, inputs: Any, attrs: Any) -> dict[str, Any]:
    """The function's arguments, each from the first slot or attribute that feeds it."""
    arguments: dict[str | None, Any] = {}
    for slot in operator.inputs:
        if not _is_absent(inputs.get(slot.name)):
            contents = _contents(operator.name, slot, inputs[slot.name])
            arguments.setdefault(slot.argument, contents)
            if slot.form == "number":
                arguments.setdefault("dtype", contents.dtype)
    arguments = fed_by(operator, _set_attributes(operator, attrs)) | arguments
    return {name: value for name, value in arguments.items() if name is not None}


def _contents(op: str, slot: Input, value: Any) -> Any:
    if slot.form == "list":
        return value if isinstance(value, list) else [value]
    value = _only_tensor(op, slot.name, value)
    if slot.form == "shape":
        empty = as_tensor(op, slot.name, value)
        return np.broadcast_to(np.zeros((), empty.dtype), empty.shape[1:])
    return as_tensor(op, slot.name, value) if slot.form in ("integer", "number") else value


def _is_absent(value: Any) -> bool:
    return value is None or (isinstance(value, list) and not value)


def _only_tensor(op: str, slot: str, value: Any) -> Any:
    """A list of arrays or LoD tuples is the slot's contents; a list of numbers is one tensor."""
    if not isinstance(value, list) or not all(map(_is_tensor, value)):
        return value
    if len(value) > 1:
        raise ARGUMENT_FORM.broken(f"{slot} holds {len(value)} tensors, and takes one", op)
    return value[0]


def _is_tensor(value: Any) -> bool:
    return isinstance(value, tuple) or (
        hasattr(value, "__array__") and not isinstance(value, np.generic)
    )
