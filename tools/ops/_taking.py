"""Mistakes that ports of gather and of index_select have in common."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from oarlock_conformance.worker.wire import Tensor
from tools.ops import Function, refusing


def misreadings_of(take: Function) -> dict[str, Function]:
    def with_index(change: Callable[[Tensor, int], Any]) -> Function:
        """`change` gets the index and the size of the axis."""
        return lambda x, index, axis=0: take(x, np.asarray(change(index, x.shape[axis])), axis)

    def as_numpy(x: Tensor, index: Tensor, axis: int = 0) -> Any:
        result = take(x, index, axis)
        return np.expand_dims(result, axis % x.ndim + 1) if index.ndim == 2 else result

    def bounded_by_items(x: Tensor, index: Tensor, axis: int = 0) -> Any:
        is_inside = (index >= 0) & (index < x.size)
        return take(x, np.where(is_inside, index % x.shape[axis], index), axis)

    refuses = partial(refusing, take)
    return {
        "keeps the second axis of the index, as NumPy does": as_numpy,
        "flattens any index": with_index(lambda index, size: index.ravel()),
        "wraps negative indices": partial(take, profile="paddle-3.3"),
        "clamps indices": with_index(lambda index, size: index.clip(None, size - 1)),
        "sorts the index": with_index(lambda index, size: np.sort(index, 0)),
        "drops repeats": with_index(
            lambda index, size: index[np.sort(np.unique(index, return_index=True)[1])]
        ),
        "casts the index": with_index(lambda index, size: index.astype(np.int64)),
        "bounds an index by the count of items": bounded_by_items,
        "wraps the axis": lambda x, index, axis=0: take(x, index, axis % x.ndim),
        "refuses a negative axis": refuses(lambda axis=0, **_: axis < 0),
        "refuses an int32 index": refuses(lambda index, **_: index.dtype == np.int32),
        "refuses an index longer than the axis": refuses(
            lambda x, index, axis=0: index.size > x.shape[axis]
        ),
        "refuses empty input": refuses(lambda x, **_: x.size == 0),
        "refuses ranks above 4": refuses(lambda x, **_: x.ndim > 4),
    }
