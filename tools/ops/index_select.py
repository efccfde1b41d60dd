import numpy as np

from oarlock import gather, index_select
from tools.ops import Notes
from tools.ops._taking import misreadings_of

TABLE = np.zeros((2, 2), np.float32)
NOTES = Notes(
    bounded=["axis", "last axis of index"],
    races={"index": lambda index: index_select(TABLE, index, 1)},
    misreadings={
        **misreadings_of(index_select),
        "has the rules of gather": gather,
        "takes a 0-d index, as torch does": lambda x, index, axis=0: index_select(
            x, np.atleast_1d(index), axis
        ),
    },
    equivalent={
        "An index has rank 2 at most.": ["channels-last strides of index misread"],
    },
)
