"""run_op: the operators by the type, slot and attribute names of a Paddle graph."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from oarlock._assign_pos import assign_pos
from oarlock._concat import concat
from oarlock._concat_grad import concat_grad
from oarlock._concat_p import concat_p
from oarlock._errors import InvalidArgumentError, NotFoundError, refusal
from oarlock._expand_v2 import expand_v2
from oarlock._expand_v2_grad import expand_v2_grad
from oarlock._gather_tree import gather_tree
from oarlock._limit_by_capacity import limit_by_capacity
from oarlock._number_count import number_count
from oarlock._prune_gate_by_capacity import prune_gate_by_capacity
from oarlock._random_routing import random_routing
from oarlock._sequence_enumerate import sequence_enumerate

BOOKKEEPING = frozenset(
    {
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
REQUIRED: Any = object()


class Name(NamedTuple):
    """A slot or an attribute."""

    name: str
    default: Any = REQUIRED
    many: bool = False  # it holds a list of tensors
    rule: str = "call.slot_given"  # what its absence breaks


class Operator(NamedTuple):
    function: Callable[..., Any]  # takes the inputs and then the attributes, in order
    inputs: Sequence[Name]
    attrs: Sequence[Name] = ()
    output: Name = Name("Out")


def _assign_pos(cum_count: Any, eff_num_len: Any, x: Any) -> Any:
    return assign_pos(x, cum_count, eff_num_len)


def _expand_v2(x: Any, shape_tensor: Any, size_tensors: Any, shape: Any) -> Any:
    return expand_v2(x, size_tensors or shape if shape_tensor is None else shape_tensor)


def _concat(xs: Any, axis_tensor: Any, axis: Any) -> Any:
    return concat(xs, _axis(axis_tensor, axis))


def _concat_grad(xs: Any, out_grad: Any, axis_tensor: Any, axis: Any) -> Any:
    return concat_grad(xs, out_grad, _axis(axis_tensor, axis))


def _expand_v2_grad(x: Any, out_grad: Any, *_target_shapes: Any) -> Any:
    return expand_v2_grad(x, out_grad)  # out_grad has the shape that they describe


def _axis(axis_tensor: Any, axis: Any) -> Any:
    if axis_tensor is None:
        return axis
    try:
        return np.asarray(axis_tensor).item()
    except ValueError:
        return axis_tensor  # not one number, as the operator will say


TARGET_SHAPES = [Name("Shape", None), Name("expand_shapes_tensor", None, many=True)]
OPERATORS = {
    "assign_pos": Operator(
        _assign_pos,
        [
            Name("cum_count", rule="cum_count_given"),
            Name("eff_num_len", rule="eff_num_len_given"),
            Name("X", rule="x_given"),
        ],
        output=Name("Out", rule="out_given"),
    ),
    "concat": Operator(
        _concat,
        [Name("X", many=True, rule="inputs_given"), Name("AxisTensor", None)],
        [Name("axis", 0)],
    ),
    "expand_v2": Operator(
        _expand_v2,
        [Name("X"), *TARGET_SHAPES],
        [Name("shape", ())],
    ),
    "concat_grad": Operator(
        _concat_grad,
        [Name("X", many=True, rule="inputs_given"), Name("Out@GRAD"), Name("AxisTensor", None)],
        [Name("axis", 0)],
        Name("X@GRAD"),
    ),
    "expand_v2_grad": Operator(
        _expand_v2_grad,
        [Name("X"), Name("Out@GRAD"), *TARGET_SHAPES],
        [Name("shape", ())],
        Name("X@GRAD"),
    ),
    "gather_tree": Operator(gather_tree, [Name("Ids"), Name("Parents")]),
    "limit_by_capacity": Operator(
        limit_by_capacity, [Name("expert_count"), Name("capacity")], [Name("n_worker")]
    ),
    "number_count": Operator(number_count, [Name("numbers")], [Name("upper_range")]),
    "prune_gate_by_capacity": Operator(
        prune_gate_by_capacity,
        [Name("GateIdx"), Name("ExpertCount")],
        [Name("n_expert"), Name("n_worker")],
        Name("NewGateIdx"),
    ),
    "random_routing": Operator(
        random_routing, [Name("TopK_Idx"), Name("TopK_Value"), Name("Prob")]
    ),
    "sequence_enumerate": Operator(
        sequence_enumerate, [Name("X")], [Name("win_size"), Name("pad_value", 0)]
    ),
}


def run_op(
    type: str,
    inputs: Mapping[str, Any],
    attrs: Mapping[str, Any] | None = None,
    outputs: Sequence[str] | None = None,
) -> dict[str, Any]:
    """Run an operator as a Paddle graph holds it, and return its result by output slot.

    A slot holds a tensor or a list of tensors, and an empty list means that it is absent.

    >>> run_op("expand_v2", {"X": np.array([1, 2])}, {"shape": [2, 2]})["Out"].tolist()
    [[1, 2], [1, 2]]
    """
    known = [*OPERATORS, "concat_p"]
    if not isinstance(type, str) or type not in known:
        detail = f"type is {type!r}, but must be one of {', '.join(known)}"
        raise refusal("run_op", "call.known_type", detail, NotFoundError)
    if type == "concat_p":
        concat_p(inputs, attrs)
    op = OPERATORS[type]
    attrs = {} if attrs is None else attrs
    outputs = [op.output.name] if outputs is None else outputs
    if not (isinstance(inputs, Mapping) and isinstance(attrs, Mapping)):
        raise refusal(type, "call.argument_form", "inputs and attrs must map names to values")
    if not isinstance(outputs, list | tuple):
        raise refusal(type, "call.argument_form", f"outputs is {outputs!r}, not a list of names")

    slots = {
        name: value
        for name, value in inputs.items()
        if value is not None and not (isinstance(value, list) and len(value) == 0)
    }
    _check_given(type, "input", op.inputs, slots)
    _check_given(type, "attribute", op.attrs, attrs)
    _check_given(type, "output", [op.output], outputs)
    _check_known(type, "input", op.inputs, inputs)
    _check_known(type, "attribute", op.attrs, [name for name in attrs if name not in BOOKKEEPING])
    _check_known(type, "output", [op.output], outputs)
    tensors = [
        _contents(type, slot, slots[slot.name]) if slot.name in slots else slot.default
        for slot in op.inputs
    ]
    values = [attrs.get(attr.name, attr.default) for attr in op.attrs]
    return {op.output.name: op.function(*tensors, *values)}


def _check_given(op: str, kind: str, declared: Sequence[Name], given: Collection[str]) -> None:
    for name, default, _, rule in declared:
        if default is REQUIRED and name not in given:
            error = InvalidArgumentError if rule == "inputs_given" else NotFoundError
            raise refusal(op, rule, f"the {kind} {name} is missing", error)


def _check_known(op: str, kind: str, declared: Sequence[Name], given: Collection[str]) -> None:
    names = [entry.name for entry in declared]
    for name in given:
        if name not in names:
            detail = f"there is no {kind} {name!r}; it has {', '.join(names) or 'none'}"
            raise refusal(op, "call.known_name", detail)


def _contents(op: str, slot: Name, value: Any) -> Any:
    if not isinstance(value, list):
        return [value] if slot.many else value
    if slot.many or not all(_is_tensor(entry) for entry in value):
        return value  # a list of numbers, or of lists, spells one tensor
    if len(value) != 1:
        detail = f"the input {slot.name} takes one tensor, not {len(value)}"
        raise refusal(op, "call.argument_form", detail)
    return value[0]


def _is_tensor(entry: Any) -> bool:
    return not np.isscalar(entry) and (isinstance(entry, tuple) or hasattr(entry, "__array__"))
