from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from oarlock import expand_v2
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes, refusing, shortcut


def left_aligned(x: Tensor, shape: Any) -> Tensor:
    return expand_v2(x.reshape(x.shape + (1,) * (len(shape) - x.ndim)) if x.ndim else x, shape)


def tiled(x: Tensor, shape: Any) -> Tensor:
    if isinstance(shape, list) and len(shape) == x.ndim and x.size:
        for axis, size in enumerate(shape):
            if isinstance(size, int) and x.shape[axis] > 1 and size > 0 == size % x.shape[axis]:
                x = np.concatenate([x] * (size // x.shape[axis]), axis)
    return expand_v2(x, shape)


def keeping(keeps: Callable[[int], bool], x: Tensor, shape: Any) -> Tensor:
    if isinstance(shape, list):
        shape = [-1 if isinstance(size, int) and keeps(size) else size for size in shape]
    return expand_v2(x, shape)


def added_to_zeros(x: Tensor, shape: Any) -> Any:
    result = expand_v2(x, shape)
    return result + np.zeros_like(result)


def kept_sizes(shape: Any) -> int:
    return sum(bool(np.all(size == -1)) for size in shape)


refuses = partial(refusing, expand_v2)
returns_x = partial(shortcut, expand_v2, result=lambda x, shape: x)
NOTES = Notes(
    bounded=["length of shape"],
    misreadings={
        "aligned from the left": left_aligned,
        "tiles a multiple": tiled,
        "adds x to zeros": added_to_zeros,
        "any negative size keeps": partial(keeping, lambda size: size < 0),
        "0 keeps a size": partial(keeping, lambda size: size == 0),
        "shortcut for an empty shape": returns_x(lambda x, shape: len(shape) == 0 < x.ndim),
        "shortcut for as many": returns_x(lambda x, shape: expand_v2(x, shape).size == x.size > 0),
        "shortcut for empty input": returns_x(lambda x, shape: x.size == 0),
        "refuses two of -1": refuses(lambda x, shape: kept_sizes(shape) > 1),
        "refuses -1 beside new axes": refuses(
            lambda x, shape: len(shape) > x.ndim and kept_sizes(shape)
        ),
        "refuses rank 6": refuses(lambda x, shape: len(shape) > 5),
        "refuses empty input": refuses(lambda x, shape: x.size == 0),
    },
    equivalent={
        "No value breaks both checks, so their order cannot show.": [
            "expand_v2: if size < 0 and is_new, before if size == 0 and "
            "(not (profile >= PADDLE_3_3 and own_size <= 1))",
            "expand_v2: if size > 0 and own_size not in (1, size), before if size < 0 and is_new",
            "expand_v2: if size < -1, before if size > 0 and own_size not in (1, size)",
        ],
        "A size of 0 gets this far only where x's own size is 0 or 1, which the check allows.": [
            "expand_v2: size > 0 -> size >= 0",
            "expand_v2: size > 0 -> size > -1",
        ],
    },
)
