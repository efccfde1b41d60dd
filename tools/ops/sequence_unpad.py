from functools import partial
from typing import Any

import numpy as np

from oarlock import sequence_unpad as unpad
from tools.ops import Function, Notes, refusing
from tools.ops._ragged import without_empty_sequences


def with_lod(change: Function, x: Any, length: Any) -> Any:
    data, lod = unpad(x, length)
    return data, change([level.tolist() for level in lod])


def flat_for_rank_two(x: Any, length: Any) -> Any:
    data, lod = unpad(x, length)
    return data[:, 0] if x.ndim == 2 else data, lod


def striding_by_the_longest(x: Any, length: Any) -> Any:
    unpad(x, length)
    shape = len(x), length.max(initial=0), *x.shape[2:]
    return unpad(np.resize(x, shape), length)


def clamping(low: Any, high: Function, x: Any, length: Any) -> Any:
    return unpad(x, np.clip(length, low, high(x)).astype(length.dtype))


NOTES = Notes(
    races={"length": lambda x: unpad(np.ones((len(x), 1, 2)), x)},
    misreadings={
        "rank 2 gives rank 1": flat_for_rank_two,
        "strides by the longest length": striding_by_the_longest,
        "keeps the last rows": lambda x, length: unpad(np.flip(x, 1), length),
        "gives lengths for offsets": partial(with_lod, lambda lod: [np.diff(lod[0]).tolist()]),
        "drops empty sequences": partial(with_lod, without_empty_sequences),
        "clamps long lengths": partial(clamping, None, lambda x: x.shape[1]),
        "clamps negative lengths": partial(clamping, 0, lambda _: None),
        "converts the lengths": lambda x, length: unpad(x, length.astype("int64")),
        "refuses a length of 0": refusing(unpad, lambda length, **_: not length.all()),
        "refuses a full sequence": refusing(unpad, lambda x, length: x.shape[1] in length),
    },
    equivalent={
        "The rank is 2 or more by then, so `>` is `!=`.": [
            "sequence_unpad: x.ndim > 2 -> x.ndim != 2"
        ],
        "The arguments differ in rank, so they are never one tensor.": [
            "one tensor as two arguments is refused",
            "one tensor as two arguments is read once",
        ],
    },
)
