from functools import partial

import numpy as np

import oarlock
from tools.ops import Notes

ROWS = np.zeros((2, 2), np.float32)

NOTES = Notes(
    races={"index": lambda index: oarlock.index_sample(ROWS, index.reshape(2, -1))},
    misreadings={
        "has the rules of take_along_axis": partial(oarlock.take_along_axis, axis=1),
        "reads only the first row": lambda x, index: oarlock.index_sample(
            np.broadcast_to(x[:1], x.shape), index
        ),
    },
)
