from functools import partial

import numpy as np

import oarlock
from tools.ops import Notes, refusing
from tools.ops._writing import sum_misreadings

ROWS, ONES = np.zeros((2, 2), np.float32), np.ones((2**16, 2), np.float32)

NOTES = Notes(
    bounded=["last axis of index"],
    races={
        "index": lambda index: oarlock.scatter(ROWS, index, ONES),
        "index of a sum": lambda index: oarlock.scatter(ROWS, index, ONES, False),
    },
    misreadings={
        **sum_misreadings("scatter"),
        "adds to x, as index_add does": lambda x, index, updates, overwrite=True: (
            oarlock.scatter(x, index, updates)
            if overwrite
            else oarlock.scatter(x, index, updates, False)
            + x
            - oarlock.scatter(x, index, 0 * updates)
        ),
        "zeroes every row of a sum": lambda x, index, updates, overwrite=True: oarlock.scatter(
            x if overwrite else np.zeros_like(x), index, updates, overwrite
        ),
        "always overwrites": lambda overwrite=True, **args: oarlock.scatter(**args),
        "wraps negative indices": partial(oarlock.scatter, profile="paddle-3.3"),
        "refuses a 0-d index": refusing(oarlock.scatter, lambda index, **_: index.ndim == 0),
        "refuses no updates": refusing(oarlock.scatter, lambda index, **_: index.size == 0),
    },
    equivalent={
        "Too few updates are refused by the same rule.": [
            "scatter: if len(given) > index.size and profile < PADDLE_3_3,"
            " before if len(given) < index.size",
            "scatter: len(given) > index.size -> len(given) != index.size",
        ],
        "The rows that it clears are then overwritten.": [
            "scatter: if not overwrite -> always true #2"
        ],
        "An index has rank 2 at most.": ["channels-last strides of index misread"],
    },
)
