"""Writes a case as the Python that a user of Paddle would write.

That text is both what builds the model and what a report shows, so the two cannot differ. Only
literals and names made here go into it.
"""

from __future__ import annotations

import cmath
from typing import Any, NamedTuple

import numpy as np

from oarlock_conformance.adapters.paddle.public import (
    BUILDERS,
    KNOWN_SIZES,
    Call,
    Index,
    Keyword,
    Maker,
    call_of,
)
from oarlock_conformance.adapters.paddle.spelling import Named
from oarlock_conformance.worker.load import RECORDS
from oarlock_conformance.worker.slots import (
    arguments_of,
    as_list,
    having,
    is_overfull,
    returned_outputs,
    with_tensors,
)
from oarlock_conformance.worker.wire import arrays_in, has_lod

PUBLIC = Maker()
TENSOR_ROLES = ("data", "index", "mask")  # always inputs of a model, where sizes may be constants


class Source(NamedTuple):
    text: str  # it sets `out`
    feed: dict[str, Any]


def arguments_of_node(op: str, inputs: Any, attrs: Any = None, **_: Any) -> Named:
    """Those of the operator's own function, from those of `run_op`."""
    slots = [slot for slot in RECORDS[op]["inputs"] if as_list(inputs.get(slot["name"], []))]
    if is_overfull(RECORDS[op], inputs) or len({slot["argument"] for slot in slots}) < len(slots):
        raise NotImplementedError("no public function makes such a node")
    attrs = {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in (attrs or {}).items()}
    return arguments_of(RECORDS[op], inputs, attrs)


def source_of(
    op: str,
    arguments: Named,
    dynamic: bool,
    fed: str | None,
    declared: Named | None = None,
    maker: Maker = PUBLIC,
) -> Source | None:
    """`fed` is the dtype in which sizes are fed. None if that form would only repeat another."""
    if has_lod(arguments):
        raise NotImplementedError("a model is fed no LoD")
    tensors = having(RECORDS[op], *TENSOR_ROLES)
    arguments = arguments | {  # a table writes a number that is not finite as a 0-d tensor
        name: value.item()
        for name, value in arguments.items()
        if name in having(RECORDS[op], "scalar") and getattr(value, "shape", None) == ()
    }
    if fed and not any(arrays_in(arguments[name]) for name in arguments if name not in tensors):
        arguments = arguments | {name: _fed(arguments[name], fed) for name in _sizes(op, arguments)}
    call = call_of(op, arguments, maker)

    own_shapes = {
        id(array): shape
        for name, shapes in (declared or {}).items()
        for array, shape in zip(arrays_in(arguments.get(name)), shapes)
    }
    names: dict[int, str] = {}
    feed: Named = {}
    lines, has_unknown, inputs = [], False, _inputs(call, arguments)
    for argument, array in inputs:
        if id(array) not in names:
            name = names[id(array)] = (
                argument if argument not in feed else f"{argument}_{len(feed)}"
            )
            shape = list(array.shape)
            if dynamic:
                shape = (
                    own_shapes.get(id(array), shape)
                    if declared
                    else _dynamic_shape(op, argument, array)
                )
            feed[name], has_unknown = array, has_unknown or -1 in shape
            lines.append(_declaration(name, shape, array))
    feeds_sizes = any(argument not in tensors for argument, _ in inputs)
    if has_unknown != dynamic or feeds_sizes != bool(fed):
        return None
    result = _text(call, names)
    if len(returned_outputs(RECORDS[op])) > 1:
        result = f"list({result})"  # Paddle saves no tuple
    return Source("\n".join([*lines, f"out = {result}"]), feed)


def graph_source(
    feed: Named, nodes: list[Named], outputs: list[str], values: Named, dynamic: bool, maker: Maker
) -> Source | None:
    """`values` has every tensor. As in most real models, only the first size is dynamic."""
    names = {id(tensor): name for name, tensor in values.items()}

    shapes = {name: list(tensor.shape) for name, tensor in feed.items()}
    if dynamic:
        fixed = {
            name
            for node in nodes
            for argument, held in node["args"].items()
            for name in as_list(held)
            if argument not in having(RECORDS[node["op"]], *TENSOR_ROLES)
            or (node["op"], argument) in KNOWN_SIZES
        }
        varying = [name for name in shapes if shapes[name] and name not in fixed]
        if not varying:
            return None
        shapes.update({name: [-1, *shapes[name][1:]] for name in varying})
    lines = [_declaration(name, shapes[name], tensor) for name, tensor in feed.items()]
    for node in nodes:
        if node["op"] not in BUILDERS:
            raise NotImplementedError(f"no model of {node['op']} is made")
        call = call_of(node["op"], with_tensors(RECORDS[node["op"]], node["args"], values), maker)
        has_list = any(slot["form"] == "list" for slot in RECORDS[node["op"]]["outputs"])
        targets = ", ".join(node["out"])
        lines.append(f"{f'[{targets}]' if has_list else targets} = {_text(call, names)}")
    return Source("\n".join([*lines, f"out = [{', '.join(outputs)}]"]), feed)


def _declaration(name: str, shape: list[int], tensor: Any) -> str:
    return f'{name} = paddle.static.data("{name}", {shape}, "{tensor.dtype}")'


def _inputs(call: Call, arguments: Named) -> list[tuple[str, Any]]:
    """Each tensor of the call, with the argument that it came from."""
    origin = {id(array): name for name, value in arguments.items() for array in arrays_in(value)}
    held = [
        [entry.start, entry.stop, entry.step] if isinstance(entry, slice) else entry
        for argument in call.arguments
        for entry in (argument if isinstance(argument, Index) else [argument])
    ]
    return [(origin.get(id(array), "size"), array) for array in arrays_in(held)]


def _dynamic_shape(op: str, argument: str, array: Any) -> list[int]:
    if argument not in having(RECORDS[op], *TENSOR_ROLES):
        return list(array.shape)
    shape, known = [-1] * array.ndim, KNOWN_SIZES.get((op, argument), slice(0))
    shape[known] = array.shape[known]
    return shape


def _sizes(op: str, arguments: Named) -> set[str]:
    """Those that real models compute from their inputs' shapes. An axis is nearly always fixed."""
    can_be_fed = {slot["argument"] for slot in RECORDS[op]["inputs"]}
    return arguments.keys() & can_be_fed & set(having(RECORDS[op], "sizes"))


def _fed(sizes: Any, dtype: str) -> Any:
    if not (isinstance(sizes, list) and sizes and all(type(size) is int for size in sizes)):
        return sizes
    return np.array(sizes, dtype if max(map(abs, sizes)) < 2**31 else "int64")


def _text(value: Any, names: dict[int, str]) -> str:
    def joined(entries: Any) -> str:
        return ", ".join(_text(entry, names) for entry in entries)

    if isinstance(value, Call):
        if not value.function:
            return joined(value.arguments[:1]) + f"[{joined(value.arguments[1])}]"
        return f"{value.function}({joined(value.arguments)})"
    if isinstance(value, Keyword):
        return f"{value.name}={_text(value.value, names)}"
    if isinstance(value, Index):
        return f"np.s_[{joined(value) or '...'}]"
    if isinstance(value, slice):
        bounds = [each for each in (value.start, value.stop, value.step) if each is not None]
        return ":".join(_text(each, names) for each in bounds) or ":"
    if isinstance(value, (list, tuple)):
        return f"[{joined(value)}]"
    if isinstance(value, np.ndarray):
        return names[id(value)]
    if value is None or isinstance(value, (int, str)):
        return repr(value)
    if isinstance(value, (float, complex)):
        return repr(value) if cmath.isfinite(value) else f'{type(value).__name__}("{value}")'
    raise NotImplementedError(f"no public function takes a {type(value).__name__} there")
