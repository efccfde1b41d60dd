from functools import partial
from typing import Any

import numpy as np

from oarlock import squeeze
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes, refusing, shortcut
from tools.ops.reshape import plain


def one_at_a_time(x: Tensor, axes: Any = ()) -> Tensor:
    result = squeeze(x, axes)
    for axis in plain(axes):
        x = squeeze(x, [axis]) if -x.ndim <= axis < x.ndim else x
    return x if len(axes) else result


def sizes_named(x: Tensor, axes: Any) -> list[int]:
    return [x.shape[axis] for axis in plain(axes)] if x.ndim else []


refuses = partial(refusing, squeeze)
NOTES = Notes(
    bounded=["axes"],
    misreadings={
        "removes one axis at a time": one_at_a_time,
        "ignores the axes": lambda x, axes=(): squeeze(squeeze(x, axes)),
        "reads only the first axis": lambda x, axes=(): squeeze(x, axes[:1]),
        "wraps the axes": lambda x, axes=(): squeeze(
            x, [axis % max(x.ndim, 1) for axis in plain(axes)]
        ),
        "keeps one axis": lambda x, axes=(): np.atleast_1d(squeeze(x, axes)),
        "no axes means none": shortcut(squeeze, lambda x, axes=(): not len(axes), lambda x, **_: x),
        "shortcut for no size of 1": shortcut(
            squeeze, lambda x, **_: x.ndim and 1 not in x.shape, lambda x, **_: x
        ),
        "refuses a size other than 1": refuses(lambda x, axes=(): {*sizes_named(x, axes)} - {1}),
        "refuses an axis named twice": refuses(lambda x, axes=(): len({*plain(axes)}) < len(axes)),
        "refuses a negative axis": refuses(lambda x, axes=(): min(plain(axes), default=0) < 0),
        "refuses a scalar's axis": refuses(lambda x, axes=(): x.ndim == 0 and len(axes)),
        "refuses rank 6": refuses(lambda x, **_: x.ndim > 5),
        "refuses empty input": refuses(lambda x, **_: x.size == 0),
    },
    equivalent={
        "Such an x has rank 1, so its one axis is 0.": ["one tensor as two arguments is read once"],
    },
)
