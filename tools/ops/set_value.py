from functools import partial
from typing import Any

import numpy as np

from oarlock import set_value
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Function, Notes, refusing, shortcut
from tools.ops._slicing import as_int32, integers, rewriting, with_sorted_axes


def in_place(x: Tensor, **args: Any) -> Tensor:
    result = set_value(x, **args)
    if x.flags.writeable:
        x[...] = result
    return result


def with_value(change: Function) -> Function:
    return lambda x, value, **args: set_value(x, change(x, value), **args)


def without(name: str) -> Function:
    empty: dict[str, Any] = {name: []}
    return lambda **args: set_value(**args | empty)


def masked(x: Tensor, value: Tensor, **args: Any) -> Any:
    """The slice is cleared by a product, and the value is added."""
    kept = set_value(np.ones_like(x), np.zeros_like(value), **args)
    return x * kept + set_value(np.zeros_like(x), value, **args)


def filling_forwards(x: Tensor, value: Tensor, **args: Any) -> Tensor:
    is_backwards = value.ndim == 1 and min(integers(args["steps"]), default=0) < 0
    return set_value(x, value[::-1] if is_backwards else value, **args)


rewrites = partial(rewriting, set_value)
refuses = partial(refusing, set_value)
NOTES = Notes(
    bounded=[
        "axes",
        "decrease_axes",
        "none_axes",
        "length of starts",
        "length of ends",
        "length of steps",
    ],
    misreadings={
        "works in place": in_place,
        "masks and adds": masked,
        "fills a backward slice forwards": filling_forwards,
        "bounds cut to 32 bits": rewrites(as_int32, "starts", "ends"),
        "steps cut to 32 bits": rewrites(as_int32, "steps"),
        "steps ignored": rewrites(lambda step: int(np.sign(step)), "steps"),
        "axes taken as sorted": with_sorted_axes(set_value),
        "Python's slices": partial(set_value, profile="paddle-3.3"),
        "decrease_axes ignored": without("decrease_axes"),
        "none_axes ignored": without("none_axes"),
        "casts the value": with_value(lambda x, value: value.astype(x.dtype)),
        "squeezes the value": with_value(lambda x, value: value.squeeze()),
        "no axes change nothing": shortcut(set_value, lambda axes, **_: not axes, lambda x, **_: x),
        "no axes give the value": shortcut(
            set_value, lambda axes, **_: not axes, lambda value, **_: value
        ),
        "refuses a value of higher rank": refuses(lambda x, value, **_: value.ndim > x.ndim),
        "refuses an empty value": refuses(lambda value, **_: value.size == 0),
        "refuses rank 6": refuses(lambda x, **_: x.ndim > 5),
    },
    equivalent={
        "No value breaks both checks, so their order cannot show.": [
            "_selection: if axis < 0, before if axis >= len(shape)",
            "_selection: if axis in axes[:i], before if axis < 0",
        ],
        "Any default of 1 or more passes the check.": ["_constant: default=1 -> default=2"],
        "Both checks cite one rule.": [
            "_constant: if len(shape) > 32 or min(shape, default=1) < 1 or values.shape != "
            "(math.prod(shape),), before if kinds[0] not in ('biufc' if dtype.kind == 'c' else "
            "'biuf') or kinds[1] not in 'biufc'"
        ],
        "Further leading sizes of 1 change nothing.": [
            "set_value: value.ndim - len(target) -> value.ndim + len(target)"
        ],
        "Both loops cite one rule.": [
            "_target_shape: for i, (before, axis) in enumerate(pairwise(decrease_axes), 1), "
            "before for i, (before, axis) in enumerate(pairwise([0, *none_axes]))"
        ],
    },
    beyond_the_tables={
        "A table cannot spell a complex Python number.": [
            "set_value: type(value) in (bool, int, float, complex) -> "
            "type(value) in (bool, int, float)"
        ],
    },
)
