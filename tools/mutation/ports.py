"""Faulty backends: the kernels, each time with one of the mistakes that ports really make."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import oarlock
from oarlock_conformance.worker.wire import Tensor
from tools.mutation.misreadings import MISREADINGS, Function

# For each operator: the arguments whose values matter, and the dtypes that it owes them.
INTEGERS, FLOATS = ("int32", "int64"), ("float32", "float64")
DATA = {
    "gather_tree": (["ids", "parents"], INTEGERS),
    "sequence_enumerate": (["x"], INTEGERS),
    "expand_v2": (["x"], (*INTEGERS, *FLOATS)),
    "concat": (["xs"], (*INTEGERS, *FLOATS)),
    "concat_grad": (["out_grad"], ("int64", *FLOATS)),
    "expand_v2_grad": (["out_grad"], ("int64", *FLOATS)),
    "random_routing": (["topk_idx", "topk_value", "prob"], ("int64", *FLOATS)),
    "limit_by_capacity": (["expert_count", "capacity"], ("int64",)),
    "assign_pos": (["x", "cum_count"], ()),
    "number_count": (["numbers"], ()),
    "prune_gate_by_capacity": (["gate_idx", "expert_count"], ()),
}
NARROWER = {
    "int64": ["int32", "float64"],
    "int32": ["int16", "float32"],
    "float32": ["float16"],
    "float64": ["float32"],
}


class Port(NamedTuple):
    id: str
    op: str
    call: str
    function: Function


def ports() -> Iterator[Port]:
    for op, (names, dtypes) in DATA.items():
        mistakes: dict[str, Function] = {}
        for wide in dtypes or ["int64"]:
            for narrow in NARROWER[wide] if dtypes else ["int32", "int16", "int8"]:
                through = partial(_through, wide, narrow)
                mistakes[f"{wide} input through {narrow}"] = partial(_on_inputs, names, through)
        for name in names:
            mistakes[f"strides of {name} ignored"] = partial(_on_inputs, [name], _as_if_packed)
            mistakes[f"{name} overwritten"] = partial(_overwriting, name)
        for width in (4, 8, 16, 32, 64, 256, 1024):
            mistakes[f"no tail after vectors of {width}"] = partial(
                _on_result, partial(_no_tail, width)
            )
        mistakes["result flattened or given an axis"] = partial(_on_result, _other_rank)
        for name, mistake in mistakes.items():
            yield Port(f"{op}: {name}", op, op, partial(mistake, getattr(oarlock, op)))
    for op, name, function in MISREADINGS:
        call = "infer_concat_p" if op == "concat_p" else op
        yield Port(f"{op}: {name}", op, call, function)


def _each_tensor(change: Callable[[Tensor], Tensor], value: Any) -> Any:
    if isinstance(value, tuple):  # data and LoD
        return change(value[0]), value[1]
    return [change(each) for each in value] if isinstance(value, list) else change(value)


def _on_inputs(names: list[str], change: Function, function: Function, /, **args: Any) -> Any:
    return function(**args | {name: _each_tensor(change, args[name]) for name in names})


def _on_result(change: Function, function: Function, /, **args: Any) -> Any:
    return _each_tensor(change, function(**args))


def _overwriting(name: str, function: Function, /, **args: Any) -> Any:
    result = function(**args)
    _each_tensor(_cleared, args[name])
    return result


def _cleared(tensor: Tensor) -> Tensor:
    if tensor.flags.writeable:
        tensor.fill(0)
    return tensor


def _through(wide: str, narrow: str, tensor: Tensor) -> Tensor:
    with np.errstate(all="ignore"):
        return tensor.astype(narrow).astype(wide) if tensor.dtype == wide else tensor


def _as_if_packed(tensor: Tensor) -> Tensor:
    if tensor.flags.c_contiguous or not isinstance(tensor.base, np.ndarray):
        return tensor.ravel("K").reshape(tensor.shape)
    return np.resize(tensor.base.ravel("K"), tensor.shape)


def _no_tail(width: int, result: Tensor) -> Tensor:
    if result.size > width:
        result.reshape(-1)[result.size - result.size % width :] = 0
    return result


def _other_rank(result: Tensor) -> Tensor:
    return result[None] if result.ndim == 1 else result.reshape(-1)
