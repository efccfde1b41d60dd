import numpy as np

import oarlock
from tools.ops import Notes, refusing
from tools.ops._writing import sum_misreadings

ROWS, ONES = np.zeros((2, 2), np.float32), np.ones((2**16, 2), np.float32)

NOTES = Notes(
    bounded=["length of indices"],
    races={
        "index": lambda index: oarlock.index_put(ROWS, [index], ONES, True),
        "mask": lambda index: oarlock.index_put(ONES[:, 0], [index.view(bool)[::8]], ROWS[0, 0]),
        "dense mask": lambda index: oarlock.index_put(
            np.zeros(index.nbytes, np.float32), [index.view(bool)], ROWS[0, 0]
        ),
    },
    misreadings={
        **sum_misreadings("index_put"),
        "never accumulates": lambda accumulate=False, **args: oarlock.index_put(**args),
        "takes a mask for integers": lambda indices, **args: oarlock.index_put(
            indices=[each.astype(np.int64) if each.dtype == bool else each for each in indices],
            **args,
        ),
        "refuses negative indices": refusing(
            oarlock.index_put, lambda indices, **_: any((each < 0).any() for each in indices)
        ),
        "refuses indices that broadcast": refusing(
            oarlock.index_put, lambda indices, **_: len({each.shape for each in indices}) > 1
        ),
    },
)
