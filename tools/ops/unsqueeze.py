from functools import partial
from typing import Any

import numpy as np

from oarlock import unsqueeze
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes, refusing
from tools.ops.reshape import plain


def as_numpy(x: Tensor, axes: Any) -> Tensor:
    try:
        return np.expand_dims(x, plain(axes))
    except (ValueError, OverflowError):
        return unsqueeze(x, axes)


def as_list_insert(x: Tensor, axes: Any) -> Tensor:
    result, sizes = unsqueeze(x, axes), list(x.shape)
    for axis in plain(axes):
        sizes.insert(axis, 1)
    return result.reshape(sizes)


refuses = partial(refusing, unsqueeze)
NOTES = Notes(
    bounded=["axes"],
    misreadings={
        "NumPy's wherever that takes it": as_numpy,
        "-1 goes before the last axis": as_list_insert,
        "sorts the axes": lambda x, axes: unsqueeze(x, sorted(plain(axes))),
        "drops an axis named twice": lambda x, axes: unsqueeze(x, [*dict.fromkeys(plain(axes))]),
        "reads only the first axis": lambda x, axes: unsqueeze(x, axes[:1]),
        "clamps the axes": lambda x, axes: unsqueeze(
            x, [min(axis, x.ndim + done) for done, axis in enumerate(plain(axes))]
        ),
        "takes a scalar for a vector": lambda x, axes: unsqueeze(np.atleast_1d(x), axes),
        "refuses an axis past the rank of x": refuses(
            lambda x, axes: max(plain(axes), default=0) > x.ndim
        ),
        "refuses a negative axis": refuses(lambda x, axes: min(plain(axes), default=0) < 0),
        "refuses no axes": refuses(lambda x, axes: len(axes) == 0),
        "refuses rank 6": refuses(lambda x, axes: x.ndim + len(axes) > 5),
        "refuses empty input": refuses(lambda x, axes: x.size == 0),
    },
    equivalent={
        "The result is refused all the same, only later.": [
            "unsqueeze: check_rank('unsqueeze', x.ndim + len(given)) -> pass",
            "unsqueeze: x.ndim + len(given) -> x.ndim - len(given)",
        ],
    },
)
