from functools import partial

import numpy as np

import oarlock
from tools.ops import Notes, refusing
from tools.ops._writing import sum_misreadings

ROWS, ONES = np.zeros((2, 2), np.float32), np.ones((2**16, 2), np.float32)

NOTES = Notes(
    bounded=["last axis of index"],
    races={"index": lambda index: oarlock.scatter_nd_add(ROWS, index[:, None], ONES)},
    misreadings={
        **sum_misreadings("scatter_nd_add"),
        "starts from zeros": lambda x, **args: oarlock.scatter_nd_add(np.zeros_like(x), **args),
        "adds zeros to the other rows": lambda x, **args: (
            x + oarlock.scatter_nd_add(np.zeros_like(x), **args)
        ),
        "reads a tuple backwards": lambda index, **args: oarlock.scatter_nd_add(
            index=index[..., ::-1], **args
        ),
        "wraps negative indices": partial(oarlock.scatter_nd_add, profile="paddle-3.3"),
        "refuses empty tuples": refusing(
            oarlock.scatter_nd_add, lambda index, **_: index.shape[-1] == 0
        ),
    },
)
