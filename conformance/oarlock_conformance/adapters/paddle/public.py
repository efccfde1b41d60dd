"""The public function that a user of Paddle calls for each operator, as data for a model's source.

It imports no Paddle. A builder takes the arguments of our function or node.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from oarlock_conformance.worker.load import RECORDS
from oarlock_conformance.worker.slots import node_of
from oarlock_conformance.worker.wire import arrays_in

# The sizes of an argument that stay known in a model with dynamic shapes: a parameter's, and one
# that decides the result's rank.
KNOWN_SIZES = {
    ("embedding", "weight"): slice(None),
    ("unstack", "x"): slice(None),
    ("gather_nd", "index"): slice(-1, None),
    ("scatter_nd_add", "index"): slice(-1, None),
}


class Call(NamedTuple):
    """A function's name and its arguments. With no name, the first is indexed by the second."""

    function: str
    arguments: tuple[Any, ...]


class Index(tuple):  # type: ignore[type-arg]
    """What stands between square brackets."""


class Keyword(NamedTuple):
    name: str
    value: Any


class Maker(NamedTuple):
    """What a model is saved by and as."""

    is_older_format: bool = False
    is_paddle_3: bool = True
    graph_type: str = ""  # of the node, if the case names one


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


def _direct(function: str, *names: str) -> Callable[..., Call]:
    """For a function that takes our arguments in this order."""
    return lambda **arguments: _paddle(function, *(arguments[name] for name in names))


def _full(shape: Any, value: Any, dtype: str = "float32", values: Any = None) -> Call:
    if values is None:
        return _paddle("full", shape, value, dtype)
    return _paddle("assign", Call("np.reshape", (Call("np.array", (values, dtype)), shape)))


def _argsort(x: Any, axis: Any = -1, descending: bool = False, stable: bool = False) -> Call:
    """Each of Paddle's two functions gives one of the operator's results."""
    arguments = x, axis, descending, *[True] * stable
    return Call("list", ([_paddle("sort", *arguments), _paddle("argsort", *arguments)],))


def _nearest_interp(
    x: Any,
    size: Any = None,
    scale: Any = None,
    align_corners: bool = False,
    data_format: str = "NCHW",
) -> Call:
    named = (
        {"NCHW": "NCDHW", "NHWC": "NDHWC"}.get(data_format, data_format)
        if x.ndim == 5
        else data_format
    )
    return _paddle("nn.functional.interpolate", x, size, scale, "nearest", align_corners, 0, named)


def _searching(op: str) -> Callable[..., Call]:
    return lambda x, axis=None, keepdim=False, dtype="int64": _paddle(op, x, axis, keepdim, dtype)


def _reducing(op: str) -> Callable[..., Call]:
    return lambda x, axis=(), keepdim=False: _paddle(
        op, x, axis if np.size(axis) else None, keepdim
    )


COMPARISONS = ["equal", "not_equal", "less_than", "less_equal", "greater_than", "greater_equal"]
COMBINATIONS = [f"{of}_{how}" for of in ("logical", "bitwise") for how in ("and", "or", "xor")]
CHANGES = ["logical_not", "bitwise_not", "isnan"]
# Paddle 3.3 has no function that puts these into a program of the older format.
ONLY_IN_PIR = {
    *("logical_and", "logical_or", "logical_xor", "logical_not", "isnan", "greater_than"),
    *("tril", "triu", "expand_as", "argmax", "argmin", "any", "all"),
}

# Each operator's public function, from the arguments of ours.
BUILDERS: dict[str, Callable[..., Call]] = {
    **{op: _direct(op, "x", "y") for op in [*COMPARISONS, *COMBINATIONS]},
    **{op: _direct(op, "x") for op in [*CHANGES, "assign", "nonzero", "numel"]},
    **{op: _searching(op) for op in ("argmax", "argmin")},
    **{op: _reducing(op) for op in ("max", "min", "any", "all")},
    "arange": lambda start, end, step, dtype="int64": _paddle("arange", start, end, step, dtype),
    "argsort": _argsort,
    "cast": _direct("cast", "x", "dtype"),
    "expand_as": _direct("expand_as", "x", "y"),
    "flip": _direct("flip", "x", "axis"),
    "full": _full,
    "full_like": lambda x, value, dtype=None: _paddle("full_like", x, value, dtype),
    "masked_select": _direct("masked_select", "x", "mask"),
    "meshgrid": _direct("meshgrid", "xs"),
    "nearest_interp": _nearest_interp,
    "one_hot": _direct("nn.functional.one_hot", "x", "num_classes"),
    "pad": lambda x, paddings, pad_value=0.0: _paddle(
        "nn.functional.pad", x, paddings, "constant", pad_value
    ),
    "pad3d": lambda x, paddings, mode="constant", pad_value=0.0, data_format="NCDHW": _paddle(
        "nn.functional.pad", x, paddings, mode, pad_value, data_format
    ),
    "topk": lambda x, k, axis=-1, largest=True, sorted=True: _paddle(
        "topk", x, k, axis, largest, sorted
    ),
    "tril": lambda x, diagonal=0: _paddle("tril", x, diagonal),
    "triu": lambda x, diagonal=0: _paddle("triu", x, diagonal),
    "unstack": lambda x, axis=0: _paddle("unstack", x, axis),
    "where": _direct("where", "condition", "x", "y"),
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


def _unbind(x: Any, axis: int = 0) -> Call:
    return _paddle("unbind", x, axis)


# The functions that make a node of another type than the operator's own.
OTHER_BUILDERS: dict[str, Callable[..., Call]] = {
    "share_data": lambda x: Call("(lambda x: x.detach())", (x,)),
    "unbind": _unbind,
}


def call_of(op: str, arguments: dict[str, Any], maker: Maker) -> Call:
    """Models of the older format hold some nodes that today's functions do not make."""
    is_gone = (op in ONLY_IN_PIR and maker.is_paddle_3) or arguments.get("align_corners")
    if not (maker.is_older_format and is_gone):
        return OTHER_BUILDERS.get(maker.graph_type, BUILDERS[op])(**arguments)
    record = RECORDS[op]
    omitted: dict[str, Any] = {
        each["argument"]: None for each in record["attributes"] if each["form"] == "omits"
    }
    if "dim" in (each["name"] for each in record["attributes"]):
        omitted = {"axis": []}
    inputs, attrs = node_of(record, omitted | arguments)
    if op == "expand_as":
        attrs["target_shape"] = Call("(lambda y: list(y.shape))", (arguments["y"],))
    keywords = [
        Keyword(re.sub("(?<=.)([A-Z])", r"_\1", slot).lower(), x) for slot, x in inputs.items()
    ]
    keywords += [Keyword(*each) for each in attrs.items()]
    return _paddle(
        f"tensor.layer_function_generator.generate_layer_fn({record['graph_type']!r})", *keywords
    )


def output_count(op: str, arguments: dict[str, Any]) -> int:
    if op == "unstack":
        shape, axis = arguments["x"].shape, arguments.get("axis", 0)
        return int(shape[axis]) if -len(shape) <= axis < len(shape) else 1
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
