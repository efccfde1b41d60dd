"""Writes a case as the Python that a user of Paddle would write.

That text is both what builds the model and what a report shows, so the two cannot differ. Only
literals and names made here go into it.
"""

from __future__ import annotations

import cmath
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from oarlock_conformance.adapters.arrays import arrays_in
from oarlock_conformance.adapters.paddle.spelling import Named
from oarlock_conformance.worker.load import RECORDS

DATA = ("x", "xs", "value", "index", "ids", "parents", "weight")


class Call(NamedTuple):
    """A function's name and its arguments. With no name, the first is indexed by the second."""

    function: str
    arguments: tuple[Any, ...]


class Index(tuple):  # type: ignore[type-arg]
    """What stands between square brackets."""


class Source(NamedTuple):
    text: str  # it sets `out`
    feed: dict[str, Any]


def _paddle(function: str, *arguments: Any) -> Call:
    return Call(f"paddle.{function}", arguments)


def _slice(x: Any, axes: Any, starts: Any, ends: Any, decrease_axis: Any = ()) -> Call:
    if not len(decrease_axis):
        return _paddle("slice", x, axes, starts, ends)
    return Call("", (x, _index(x, axes, starts, ends, [None] * len(axes), decrease_axis, [])))


def _strided_slice(
    x: Any, axes: Any, starts: Any, ends: Any, strides: Any, decrease_axis: Any = ()
) -> Call:
    if not len(decrease_axis):
        return _paddle("strided_slice", x, axes, starts, ends, strides)
    if all(_is_int(stride, 1) for stride in strides):
        raise NotImplementedError("an index without a stride makes another operator")
    return Call("", (x, _index(x, axes, starts, ends, strides, decrease_axis, [])))


def _set_value(
    x: Any,
    axes: Any,
    starts: Any,
    ends: Any,
    steps: Any,
    value: Any = None,
    decrease_axes: Any = (),
    none_axes: Any = (),
    values: Any = None,
    shape: Any = (),
) -> Call:
    if value is None:  # the node holds a constant
        value = Call("np.reshape", (values, shape))
    elif not (len(decrease_axes) or len(none_axes) or _are_in_order(axes, x.ndim)):
        return _paddle("slice_scatter", x, value, axes, starts, ends, steps)
    index = _index(x, axes, starts, ends, steps, decrease_axes, none_axes)
    return _paddle("static.setitem", x, index, value)


def _split(x: Any, num_or_sections: Any, axis: Any = 0) -> Call:
    is_tensor = isinstance(num_or_sections, np.ndarray)
    return _paddle("split", x, _entries(num_or_sections) if is_tensor else num_or_sections, axis)


# Each operator's public function, from the arguments of ours.
BUILDERS: dict[str, Callable[..., Call]] = {
    "concat": lambda xs, axis=0: _paddle("concat", xs, axis),
    "embedding": lambda ids, weight, padding_idx=-1: _paddle(
        "nn.functional.embedding", ids, weight, None if _is_int(padding_idx, -1) else padding_idx
    ),
    "expand_v2": lambda x, shape: _paddle("expand", x, shape),
    "flatten": lambda x, start_axis=0, stop_axis=-1: _paddle("flatten", x, start_axis, stop_axis),
    "gather": lambda x, index, axis=0: _paddle("gather", x, index, axis),
    "gather_nd": lambda x, index: _paddle("gather_nd", x, index),
    "gather_tree": lambda ids, parents: _paddle("nn.functional.gather_tree", ids, parents),
    "index_select": lambda x, index, axis=0: _paddle("index_select", x, index, axis),
    "reshape": lambda x, shape: _paddle("reshape", x, shape),
    "roll": lambda x, shifts, axis=(): _paddle("roll", x, shifts, axis if len(axis) else None),
    "set_value": _set_value,
    "shape": lambda x: _paddle("shape", x),
    "slice": _slice,
    "split": _split,
    "squeeze": lambda x, axes=None: _paddle("squeeze", x, axes),
    "stack": lambda xs, axis=0: _paddle("stack", xs, axis),
    "strided_slice": _strided_slice,
    "tile": lambda x, repeat_times: _paddle("tile", x, repeat_times),
    "transpose": lambda x, perm: _paddle("transpose", x, perm),
    "unsqueeze": lambda x, axes: _paddle("unsqueeze", x, axes),
}


def arguments_of_node(op: str, inputs: Any, attrs: Any = None, **_: Any) -> Named:
    """Those of the operator's own function, from those of `run_op`."""
    arguments: Named = {}
    for slot in RECORDS[op]["inputs"]:
        held = inputs.get(slot["name"], [])
        tensors = held if isinstance(held, list) else [held]
        if not tensors:
            continue
        if slot["argument"] in arguments or (len(tensors) > 1 and slot["form"] != "list"):
            raise NotImplementedError("no public function makes such a node")
        arguments[slot["argument"]] = tensors if slot["form"] == "list" else tensors[0]
    for attribute in RECORDS[op]["attributes"]:
        value = (attrs or {}).get(attribute["name"], attribute["default"])
        value = value.tolist() if isinstance(value, np.ndarray) else value
        if attribute["argument"] and value is not None and value != attribute["unset"]:
            arguments.setdefault(attribute["argument"], value)
    return arguments


def source_of(op: str, arguments: Named, dynamic: bool, fed: str | None) -> Source | None:
    """`fed` is the dtype in which sizes are fed. None if that form would only repeat another."""
    if fed and not any(_has_arrays(arguments[name]) for name in arguments if name not in DATA):
        arguments = arguments | {name: _fed(arguments[name], fed) for name in _sizes(op, arguments)}
    call = BUILDERS[op](**arguments)

    names: dict[int, str] = {}
    feed: Named = {}
    lines, has_unknown, inputs = [], False, _inputs(call, arguments)
    for argument, array in inputs:
        if id(array) not in names:
            name = names[id(array)] = (
                argument if argument not in feed else f"{argument}_{len(feed)}"
            )
            shape = _dynamic_shape(op, argument, array) if dynamic else list(array.shape)
            feed[name], has_unknown = array, has_unknown or -1 in shape
            lines.append(f'{name} = paddle.static.data("{name}", {shape}, "{array.dtype}")')
    if has_unknown != dynamic or any(argument not in DATA for argument, _ in inputs) != bool(fed):
        return None
    return Source("\n".join([*lines, f"out = {_text(call, names)}"]), feed)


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
    if argument not in DATA or argument == "weight":
        return list(array.shape)
    if (op, argument) == ("gather_nd", "index"):  # its last size decides the result's rank
        return [*[-1] * (array.ndim - 1), *array.shape[-1:]]
    return [-1] * array.ndim


def _sizes(op: str, arguments: Named) -> set[str]:
    """Those that real models compute from their inputs' shapes. An axis is nearly always fixed."""
    can_be_fed = {slot["argument"] for slot in RECORDS[op]["inputs"]}
    return arguments.keys() & can_be_fed - {*DATA, "axis", "axes"}


def _fed(sizes: Any, dtype: str) -> Any:
    if not (isinstance(sizes, list) and sizes and all(type(size) is int for size in sizes)):
        return sizes
    return np.array(sizes, dtype if max(map(abs, sizes)) < 2**31 else "int64")


def _index(
    x: Any, axes: Any, starts: Any, ends: Any, steps: Any, decreased: Any, none_axes: Any
) -> Index:
    bounds = [_entries(each) for each in (starts, ends, steps)]
    if (
        not _are_in_order(axes, x.ndim)
        or any(len(each) != len(axes) for each in bounds)
        or list(decreased) != [axis for axis in axes if axis in decreased]
    ):
        raise NotImplementedError("no index has such axes")
    entries: list[Any] = [slice(None)] * x.ndim
    for axis, start, end, step in zip(axes, *bounds):
        entries[axis] = slice(start, end, step)
        if axis in decreased:
            is_last = start == -1 and end >= x.shape[axis]
            if step not in (None, 1) or not (end == start + 1 or is_last):
                raise NotImplementedError("an index drops an axis only where it names one item")
            entries[axis] = start
    for axis in sorted(none_axes, reverse=True):
        entries.insert(axis, None)
    return Index(entries)


def _are_in_order(axes: Any, rank: int) -> bool:
    return list(axes) == [axis for axis in range(rank) if axis in axes]


def _entries(sizes: Any) -> list[Any]:
    """An index takes its tensors one by one, and of rank 0."""
    is_tensor = isinstance(sizes, np.ndarray)
    return [
        np.array(size).reshape(()) if is_tensor or _has_arrays(size) else size for size in sizes
    ]


def _has_arrays(value: Any) -> bool:
    return any(True for _ in arrays_in(value))


def _is_int(value: Any, number: int) -> bool:
    return isinstance(value, int) and value == number


def _text(value: Any, names: dict[int, str]) -> str:
    def joined(entries: Any) -> str:
        return ", ".join(_text(entry, names) for entry in entries)

    if isinstance(value, Call):
        if not value.function:
            return joined(value.arguments[:1]) + f"[{joined(value.arguments[1])}]"
        return f"{value.function}({joined(value.arguments)})"
    if isinstance(value, Index):
        return f"np.s_[{joined(value) or '...'}]"
    if isinstance(value, slice):
        bounds = [each for each in (value.start, value.stop, value.step) if each is not None]
        return ":".join(_text(each, names) for each in bounds) or ":"
    if isinstance(value, (list, tuple)):
        return f"[{joined(value)}]"
    if isinstance(value, np.ndarray):
        return names[id(value)]
    if value is None or isinstance(value, int):
        return repr(value)
    if isinstance(value, (float, complex)):
        return repr(value) if cmath.isfinite(value) else f'{type(value).__name__}("{value}")'
    raise NotImplementedError(f"no public function takes a {type(value).__name__} there")
