from functools import partial

import numpy as np

from oarlock import gather_nd
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes, refusing, shortcut


def checks_only_the_offset(x: Tensor, index: Tensor) -> Tensor:
    if not index.size or not index.ndim or index.shape[-1] > x.ndim or index.dtype != np.int64:
        return gather_nd(x, index)
    depth = index.shape[-1]
    strides = np.cumprod([1, *x.shape[depth - 1 : 0 : -1]])[::-1]
    return gather_nd(x.reshape(-1, *x.shape[depth:]), (index @ strides)[..., None])


def first_axis_is_a_batch(x: Tensor, index: Tensor) -> Tensor:
    if index.ndim == 3 and len(index) == len(x) and index.shape[-1] < x.ndim:
        return np.stack([gather_nd(*pair) for pair in zip(x, index)])
    return gather_nd(x, index)


refuses = partial(refusing, gather_nd)
TABLE = np.zeros((2, 2, 2), np.float32)
NOTES = Notes(
    bounded=["last axis of index"],
    races={"index": lambda index: gather_nd(TABLE, index.reshape(-1, 2))},
    misreadings={
        "checks only the offset": checks_only_the_offset,
        "the first axis is a batch": first_axis_is_a_batch,
        "reads a tuple backwards": lambda x, index: gather_nd(x, index[..., ::-1]),
        "tuples run down the first axis, as in NumPy": lambda x, index: gather_nd(x, index.T),
        "a vector lists rows": lambda x, index: gather_nd(
            x, index[:, None] if index.ndim == 1 else index
        ),
        "never gives rank 0": lambda x, index: np.atleast_1d(gather_nd(x, index)),
        "ignores indices past the rank": lambda x, index: gather_nd(x, index[..., : x.ndim]),
        "wraps negative indices": partial(gather_nd, profile="paddle-3.3"),
        "casts the index": lambda x, index: gather_nd(x, index.astype(np.int64)),
        "shortcut for an empty index": shortcut(
            gather_nd, lambda x, index: index.size == 0, lambda **args: gather_nd(**args) * 0
        ),
        "refuses depth 0": refuses(lambda x, index: index.shape[-1] == 0),
        "refuses depths above 4": refuses(lambda x, index: index.shape[-1] > 4),
        "refuses an int32 index": refuses(lambda x, index: index.dtype == np.int32),
        "refuses empty input": refuses(lambda x, index: x.size == 0),
    },
)
