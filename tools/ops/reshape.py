import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from oarlock import reshape
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes, refusing, shortcut


def plain(sizes: Any) -> list[int]:
    return [np.asarray(size).item() for size in sizes]


def reading(read: Callable[[Tensor, int, list[int]], int], x: Tensor, shape: Any) -> Tensor:
    """`read` gives what the port takes the size at one position for."""
    sizes = plain(shape)
    return reshape(x, [read(x, axis, sizes) for axis in range(len(sizes))])


def copied_from_the_right(x: Tensor, axis: int, sizes: list[int]) -> int:
    return sizes[axis] or x.shape[axis - len(sizes)]


def one_past_the_rank(x: Tensor, axis: int, sizes: list[int]) -> int:
    return 1 if sizes[axis] == 0 and axis >= x.ndim else sizes[axis]


def rounded_down(x: Tensor, axis: int, sizes: list[int]) -> int:
    return x.size // -math.prod(sizes) if sizes[axis] == -1 and all(sizes) else sizes[axis]


def cut_to_fit(x: Tensor, shape: Any) -> Tensor:
    sizes = plain(shape)
    sizes = [rounded_down(x, axis, sizes) for axis in range(len(sizes))]
    fits = sizes and min(sizes) > 0 and math.prod(sizes) < x.size
    return reshape(x.ravel()[: math.prod(sizes)], sizes) if fits else reshape(x, shape)


def as_numpy(x: Tensor, shape: Any) -> Tensor:
    try:
        return x.reshape(plain(shape))
    except ValueError:
        return reshape(x, shape)


refuses = partial(refusing, reshape)
NOTES = Notes(
    bounded=["length of shape"],
    misreadings={
        "NumPy's wherever that takes it": as_numpy,
        "0 copies from the right": partial(reading, copied_from_the_right),
        "0 past the rank is 1": partial(reading, one_past_the_rank),
        "0 infers a size": partial(reading, lambda x, axis, sizes: sizes[axis] or -1),
        "any negative size infers": partial(reading, lambda x, axis, sizes: max(sizes[axis], -1)),
        "sizes cut to 32 bits": lambda x, shape: reshape(x, np.array(plain(shape)).astype("int32")),
        "drops the items left over": cut_to_fit,
        "takes items in memory order": lambda x, shape: reshape(
            x.ravel("K").reshape(x.shape), shape
        ),
        "gives a scalar an axis": lambda x, shape: np.atleast_1d(reshape(x, shape)),
        "shortcut for an empty shape": shortcut(
            reshape, lambda x, shape: len(shape) == 0, lambda x, shape: x
        ),
        "refuses 0": refuses(lambda x, shape: 0 in plain(shape)),
        "refuses 0 at run time": refuses(lambda x, shape: np.ndarray is type(shape) and 0 in shape),
        "refuses rank 6": refuses(lambda x, shape: len(shape) > 5),
        "refuses empty input": refuses(lambda x, shape: x.size == 0),
    },
    equivalent={
        "A size of -1 or 0 does not get this far.": [
            "_resolved: size < 0 -> size <= 0",
            "_resolved: size < 0 -> size < -1",
            "_resolved: size < 0 -> size < 1",
        ],
        "No other negative size gets this far.": ["_inferred_size: size != -1 -> size > -1"],
        "Any bound past the largest count will do.": [
            "_product: 2 ** 64 -> 3 ** 64",
            "_product: 2 ** 64 -> 2 ** 63",
            "_product: 2 ** 64 -> 2 ** 65",
        ],
    },
)
