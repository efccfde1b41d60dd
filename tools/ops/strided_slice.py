from functools import partial
from typing import Any

import numpy as np

from oarlock import strided_slice
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes, refusing, shortcut
from tools.ops._slicing import as_int32, integers, rewriting, with_sorted_axes


def stepping_from_the_end(x: Tensor, axes: Any, starts: Any, ends: Any, strides: Any) -> Tensor:
    """A backward slice as a forward one, reversed afterwards."""
    steps = integers(strides)
    result = strided_slice(x, axes, starts, ends, [int(np.sign(step)) for step in steps])
    for axis, step in zip(axes, steps):
        taken = np.arange(result.shape[axis])
        result = result.take(taken[::step] if step > 0 else taken[::-1][::-step][::-1], axis)
    return result


def rounding_down(x: Tensor, axes: Any, starts: Any, ends: Any, strides: Any) -> Tensor:
    steps = integers(strides)
    spans = strided_slice(x, axes, starts, ends, [int(np.sign(step)) for step in steps]).shape
    result = strided_slice(x, axes, starts, ends, strides)
    for axis, step in zip(axes, steps):
        result = result.take(np.arange(spans[axis] // abs(step)), axis)
    return result


rewrites = partial(rewriting, strided_slice)
refuses = partial(refusing, strided_slice)
NOTES = Notes(
    bounded=["axes", "length of starts", "length of ends", "length of strides"],
    misreadings={
        "bounds cut to 32 bits": rewrites(as_int32, "starts", "ends"),
        "strides cut to 32 bits": rewrites(as_int32, "strides"),
        "a stride of 0 is 1": rewrites(lambda stride: stride or 1, "strides"),
        "axes taken as sorted": with_sorted_axes(strided_slice),
        "wraps a negative axis": lambda x, axes, **args: strided_slice(
            x, [axis + x.ndim * (axis < 0) for axis in axes], **args
        ),
        "Python's slices": partial(strided_slice, profile="paddle-3.3"),
        "steps back from the end": stepping_from_the_end,
        "rounds the count down": rounding_down,
        "shortcut for empty input": shortcut(
            strided_slice, lambda x, **_: x.size == 0, lambda x, **_: x
        ),
        "refuses a negative stride": refuses(
            lambda strides, **_: min(integers(strides), default=0) < 0
        ),
        "refuses rank 6": refuses(lambda x, **_: x.ndim > 5),
        "refuses an empty result": refuses(lambda **args: strided_slice(**args).size == 0),
    },
    equivalent={
        "An axis that came before has passed the range check.": [
            "strided_slice: if axis in axes[:i], before if not 0 <= axis < x.ndim"
        ],
    },
)
