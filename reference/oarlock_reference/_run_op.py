"""run_op is an operator as a Paddle graph holds it: a type, named slots and attributes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from oarlock_reference import _assign_pos, _concat, _concat_grad
from oarlock_reference._call import (
    ARGUMENT_FORM,
    KNOWN_NAME,
    KNOWN_TYPE,
    SLOT_GIVEN,
    as_list,
    as_tensor,
)
from oarlock_reference._concat_p import concat_p
from oarlock_reference._expand_v2 import expand_v2_under
from oarlock_reference._expand_v2_grad import expand_v2_grad
from oarlock_reference._gather_tree import gather_tree_under
from oarlock_reference._limit_by_capacity import limit_by_capacity
from oarlock_reference._number_count import number_count
from oarlock_reference._prune_gate_by_capacity import prune_gate_by_capacity
from oarlock_reference._random_routing import random_routing
from oarlock_reference._sequence_enumerate import sequence_enumerate

# Paddle puts these on every operator. None bears on the result.
BOOKKEEPING = {
    *("op_role", "op_role_var", "op_namescope", "op_callstack", "op_device"),
    *("with_quant_attr", "use_quantizer", "use_cudnn", "is_test"),
    *("use_mkldnn", "mkldnn_data_type", "use_onednn", "onednn_data_type"),
    "all_kernels_must_compute_runtime_shape",
}
# Operators that Paddle has removed, by the profile that lacks them.
REMOVED = {"paddle-3.3": ("sequence_enumerate", "concat_p")}


@dataclass(frozen=True)
class Signature:
    """Names end in `*` where a slot holds a list of tensors, and in `?` where optional."""

    inputs: str
    attrs: str
    output: str
    run: Callable[[dict[str, Any], str], Any]  # of the values by name, and the profile


def _expand(given: dict[str, Any], profile: str) -> Any:
    shape = given.get("Shape", given.get("expand_shapes_tensor", given.get("shape", [])))
    return expand_v2_under(profile, given["X"], shape)


def _axis(op: str, given: dict[str, Any]) -> Any:
    if "AxisTensor" not in given:
        return given.get("axis", 0)
    axis = as_tensor(op, "AxisTensor", given["AxisTensor"])
    return axis.item() if axis.size == 1 else axis


SIGNATURES = {
    "assign_pos": Signature(
        "cum_count eff_num_len X",
        "",
        "Out",
        lambda v, _: _assign_pos.assign_pos(v["X"], v["cum_count"], v["eff_num_len"]),
    ),
    "sequence_enumerate": Signature(
        "X",
        "win_size pad_value?",
        "Out",
        lambda v, _: sequence_enumerate(v["X"], v["win_size"], v.get("pad_value", 0)),
    ),
    "concat": Signature(
        "X* AxisTensor?", "axis?", "Out", lambda v, _: _concat.concat(v["X"], _axis("concat", v))
    ),
    "gather_tree": Signature(
        "Ids Parents",
        "",
        "Out",
        lambda v, profile: gather_tree_under(profile, v["Ids"], v["Parents"]),
    ),
    "expand_v2": Signature("X Shape? expand_shapes_tensor*?", "shape?", "Out", _expand),
    "number_count": Signature(
        "numbers", "upper_range", "Out", lambda v, _: number_count(v["numbers"], v["upper_range"])
    ),
    "limit_by_capacity": Signature(
        "expert_count capacity",
        "n_worker",
        "Out",
        lambda v, _: limit_by_capacity(v["expert_count"], v["capacity"], v["n_worker"]),
    ),
    "prune_gate_by_capacity": Signature(
        "GateIdx ExpertCount",
        "n_expert n_worker",
        "NewGateIdx",
        lambda v, _: prune_gate_by_capacity(
            v["GateIdx"], v["ExpertCount"], v["n_expert"], v["n_worker"]
        ),
    ),
    "random_routing": Signature(
        "TopK_Idx TopK_Value Prob",
        "",
        "Out",
        lambda v, _: random_routing(v["TopK_Idx"], v["TopK_Value"], v["Prob"]),
    ),
    "concat_grad": Signature(
        "X* Out@GRAD AxisTensor?",
        "axis?",
        "X@GRAD",
        lambda v, _: _concat_grad.concat_grad(v["X"], v["Out@GRAD"], _axis("concat_grad", v)),
    ),
    "expand_v2_grad": Signature(
        "X Out@GRAD Shape? expand_shapes_tensor*?",
        "shape?",
        "X@GRAD",
        lambda v, _: expand_v2_grad(v["X"], v["Out@GRAD"]),
    ),
}
# An operator's own rule for a missing slot wins over call.slot_given.
OWN_RULES = {
    ("assign_pos", "cum_count"): _assign_pos.CUM_COUNT_GIVEN,
    ("assign_pos", "eff_num_len"): _assign_pos.EFF_NUM_LEN_GIVEN,
    ("assign_pos", "X"): _assign_pos.X_GIVEN,
    ("assign_pos", "Out"): _assign_pos.OUT_GIVEN,
    ("concat", "X"): _concat.JOIN_RULES.inputs_given,
    ("concat_grad", "X"): _concat_grad.JOIN_RULES.inputs_given,
}


def run_op(type: str, inputs: Any, attrs: Any = None, outputs: Any = None) -> dict[str, Any]:
    return run_op_under("original", type, inputs, attrs, outputs)


def run_op_under(
    profile: str, type: str, inputs: Any, attrs: Any = None, outputs: Any = None
) -> dict[str, Any]:
    known = [op for op in (*SIGNATURES, "concat_p") if op not in REMOVED.get(profile, ())]
    if not isinstance(type, str) or type not in known:
        raise KNOWN_TYPE.broken(f"there is no operator {type!r}", "run_op")
    if type == "concat_p":
        concat_p(inputs, attrs)
    signature = SIGNATURES[type]
    attrs = {} if attrs is None else attrs
    if not isinstance(inputs, Mapping) or not isinstance(attrs, Mapping):
        raise ARGUMENT_FORM.broken("inputs and attrs must be mappings", type)
    outputs = [signature.output] if outputs is None else as_list(type, "outputs", outputs)

    filled = {name: value for name, value in inputs.items() if not _is_absent(value)}
    attrs = {name: value for name, value in attrs.items() if name not in BOOKKEEPING}
    for declared, present in [
        (signature.inputs, filled),
        (signature.attrs, attrs),
        (signature.output, outputs),
    ]:
        for name in declared.split():
            if not name.endswith("?") and _bare(name) not in present:
                rule = OWN_RULES.get((type, _bare(name)), SLOT_GIVEN)
                raise rule.broken(f"{_bare(name)} is missing", type)
    for declared, used in [
        (signature.inputs, inputs),
        (signature.attrs, attrs),
        (signature.output, outputs),
    ]:
        for name in used:
            if name not in [_bare(known_name) for known_name in declared.split()]:
                raise KNOWN_NAME.broken(f"it has no slot or attribute {name!r}", type)

    given = dict(attrs)
    for name, value in filled.items():
        if f"{name}*" in signature.inputs:
            given[name] = value if isinstance(value, list) else [value]
        else:
            given[name] = _only_tensor(type, name, value)
    return {signature.output: signature.run(given, profile)}


def _bare(name: str) -> str:
    return name.rstrip("*?")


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
