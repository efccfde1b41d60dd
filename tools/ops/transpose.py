from functools import partial

import numpy as np

from oarlock import transpose
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes, refusing, shortcut


def inverse(x: Tensor, perm: list[int]) -> Tensor:
    """The right shape, so that only the items can tell."""
    sizes = transpose(x, perm).shape
    return transpose(x, np.argsort([axis % x.ndim for axis in perm])).reshape(sizes)


def whole_tiles(width: int, x: Tensor, perm: list[int]) -> Tensor:
    result = transpose(x, perm)
    if result.ndim > 1 and min(result.shape[-2:]) > width:
        rows, columns = (size - size % width for size in result.shape[-2:])
        result[..., rows:, columns:] = 0
    return result


def first_matrices(count: int, x: Tensor, perm: list[int]) -> Tensor:
    result = transpose(x, perm)
    if result.ndim > 2:
        result[count:] = 0
    return result


refuses = partial(refusing, transpose)
returns_x = partial(shortcut, transpose, result=lambda x, perm: x)
NOTES = Notes(
    bounded=["perm"],
    misreadings={
        "takes the inverse order": inverse,
        "only reshapes": lambda x, perm: x.reshape(transpose(x, perm).shape),
        "no axes reverse, as in ONNX": lambda x, perm: transpose(x, perm or range(x.ndim)[::-1]),
        "wraps the axes": lambda x, perm: transpose(x, [axis % max(x.ndim, 1) for axis in perm]),
        "ignores entries past the rank": lambda x, perm: transpose(x, perm[: x.ndim]),
        **{f"no corner after tiles of {n}": partial(whole_tiles, n) for n in (4, 8, 16, 32)},
        "takes 4,096 matrices at most": partial(first_matrices, 4096),
        "shortcut for the same shape": returns_x(
            lambda x, perm: transpose(x, perm).shape == x.shape
        ),
        "shortcut for ascending numbers": returns_x(
            lambda x, perm: transpose(x, perm).size and perm == sorted(perm)
        ),
        "shortcut for empty input": returns_x(lambda x, perm: x.size == 0),
        "refuses a negative axis": refuses(lambda x, perm: min(perm, default=0) < 0),
        "refuses a scalar": refuses(lambda x, perm: x.ndim == 0),
        "refuses rank 6": refuses(lambda x, perm: x.ndim > 5),
    },
    equivalent={
        "A longer order has been refused by now.": [
            "transpose: len(axes) < x.ndim -> len(axes) != x.ndim"
        ]
    },
)
