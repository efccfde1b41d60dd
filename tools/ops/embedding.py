from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from oarlock import embedding
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Function, Notes, refusing


def with_padding(change: Callable[[int, int], int]) -> Function:
    """`change` gets padding_idx and the number of rows."""
    return lambda ids, weight, padding_idx=-1: embedding(
        ids, weight, change(padding_idx, len(weight))
    )


def with_ids(change: Callable[[Tensor, int], Any]) -> Function:
    """`change` gets the ids and the number of rows."""
    return lambda ids, weight, padding_idx=-1: embedding(
        np.asarray(change(ids, len(weight))), weight, padding_idx
    )


def masked(ids: Tensor, weight: Tensor, padding_idx: int = -1) -> Any:
    result = embedding(ids, weight, padding_idx)
    if not 0 <= padding_idx < len(weight):
        return result
    return embedding(ids, weight) * (ids != padding_idx)[..., None]


def unchecked_with_padding(ids: Tensor, weight: Tensor, padding_idx: int = -1) -> Tensor:
    has_padding = 0 <= padding_idx < len(weight)
    return embedding(ids % len(weight) if has_padding else ids, weight, padding_idx)


def minus_one_is_padding(ids: Tensor, weight: Tensor, padding_idx: int = -1) -> Tensor:
    if padding_idx == -1 and ids.dtype.kind == "i":
        return embedding(np.where(ids == -1, -9, ids), weight, -9)
    return embedding(ids, weight, padding_idx)


refuses = partial(refusing, embedding)
TABLE = np.zeros((2, 2), np.float32)
NOTES = Notes(
    beyond_the_tables={
        "Its two tensors have no owed dtype in common.": ["refuses tensors that overlap"],
    },
    races={"ids": lambda ids: embedding(ids, TABLE, 1)},
    misreadings={
        "ignores padding, as torch does": with_padding(lambda padding, rows: -1),
        "-1 pads the last row": with_padding(
            lambda padding, rows: rows - 1 if padding == -1 else padding
        ),
        "0 means no padding": with_padding(lambda padding, rows: padding or -1),
        "multiplies by a mask": masked,
        "an id of -1 is padding": minus_one_is_padding,
        "checks no id if there is padding": unchecked_with_padding,
        "wraps negative ids": with_ids(lambda ids, rows: np.where(ids == -1, rows - 1, ids)),
        "clamps ids": with_ids(lambda ids, rows: np.minimum(ids, rows - 1)),
        "casts the ids": with_ids(lambda ids, rows: ids.astype(np.int64)),
        "drops a last axis of 1, as lookup_table does": with_ids(
            lambda ids, rows: ids[..., 0] if ids.shape[1:] == (1,) else ids
        ),
        "refuses a 0-d id": refuses(lambda ids, **_: ids.ndim == 0),
        "refuses int32 ids": refuses(lambda ids, **_: ids.dtype == np.int32),
        "refuses empty ids": refuses(lambda ids, **_: ids.size == 0),
    },
    equivalent={
        "Ids are integers, and no backend owes a table of integers.": [
            "one tensor as two arguments is refused"
        ],
    },
)
