import numpy as np

from oarlock import gather, index_select
from tools.ops import Notes, refusing
from tools.ops._taking import misreadings_of

TABLE = np.zeros((2, 2), np.float32)
NOTES = Notes(
    bounded=["axis", "last axis of index"],
    races={
        "index": lambda index: gather(TABLE, index),
        "index of columns": lambda index: gather(TABLE, index, 1, profile="paddle-3.3"),
    },
    misreadings={
        **misreadings_of(gather),
        "has the rules of index_select": index_select,
        "a 0-d index keeps the axis": lambda x, index, axis=0: gather(
            x, np.atleast_1d(index), axis
        ),
        "one index removes the axis": lambda x, index, axis=0: gather(
            x, index.reshape(()) if index.shape == (1,) else index, axis
        ),
        "refuses an empty index": refusing(gather, lambda index, **_: index.size == 0),
    },
    equivalent={
        "An index has rank 2 at most.": ["channels-last strides of index misread"],
        "A 0-d index has one entry, so first is last.": [
            "gather: at[axis] if taken else 0 -> at[axis] if taken else -1"
        ],
    },
)
