"""The public function that a user of Paddle calls for each operator, as data for a model's source.

It imports no Paddle. A builder takes the arguments of our function or node.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from oarlock_conformance.worker.wire import arrays_in

# The sizes of an argument that stay known in a model with dynamic shapes: a parameter's, and one
# that decides the result's rank.
KNOWN_SIZES = {
    ("embedding", "weight"): slice(None),
    ("gather_nd", "index"): slice(-1, None),
    ("scatter_nd_add", "index"): slice(-1, None),
}


class Call(NamedTuple):
    """A function's name and its arguments. With no name, the first is indexed by the second."""

    function: str
    arguments: tuple[Any, ...]


class Index(tuple):  # type: ignore[type-arg]
    """What stands between square brackets."""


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
    "index_put": lambda x, indices, value, accumulate=False: _paddle(
        "index_put", x, indices, value, accumulate
    ),
    "index_sample": lambda x, index: _paddle("index_sample", x, index),
    "index_select": lambda x, index, axis=0: _paddle("index_select", x, index, axis),
    # The last arguments switch the function's own broadcasting off.
    "put_along_axis": lambda x, index, value, axis, reduce="assign": _paddle(
        "put_along_axis", x, index, value, axis, reduce, True, False
    ),
    "reshape": lambda x, shape: _paddle("reshape", x, shape),
    "roll": lambda x, shifts, axis=(): _paddle("roll", x, shifts, axis if len(axis) else None),
    "scatter": lambda x, index, updates, overwrite=True: _paddle(
        "scatter", x, index, updates, overwrite
    ),
    "scatter_nd_add": lambda x, index, updates: _paddle("scatter_nd_add", x, index, updates),
    "set_value": _set_value,
    "shape": lambda x: _paddle("shape", x),
    "slice": _slice,
    "split": _split,
    "squeeze": lambda x, axes=None: _paddle("squeeze", x, axes),
    "stack": lambda xs, axis=0: _paddle("stack", xs, axis),
    "strided_slice": _strided_slice,
    "take_along_axis": lambda x, index, axis: _paddle("take_along_axis", x, index, axis, False),
    "tile": lambda x, repeat_times: _paddle("tile", x, repeat_times),
    "transpose": lambda x, perm: _paddle("transpose", x, perm),
    "unsqueeze": lambda x, axes: _paddle("unsqueeze", x, axes),
}


def output_count(arguments: dict[str, Any]) -> int:
    pieces = arguments.get("num_or_sections", 1)
    return pieces if isinstance(pieces, int) else len(pieces)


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
    return [np.array(size).reshape(()) if is_tensor or arrays_in(size) else size for size in sizes]


def _is_int(value: Any, number: int) -> bool:
    return isinstance(value, int) and value == number
