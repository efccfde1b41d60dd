from functools import partial

import numpy as np

import oarlock
from tools.ops import Notes
from tools.ops._writing import sum_misreadings

ROWS, ONES = np.zeros((2, 2), np.float32), np.ones((2**16, 2), np.float32)

NOTES = Notes(
    bounded=["axis"],
    races={"index": lambda index: oarlock.put_along_axis(ROWS[0], index, ONES[:, 0], 0, "add")},
    misreadings={
        **sum_misreadings("put_along_axis"),
        "always assigns": lambda reduce="assign", **args: oarlock.put_along_axis(**args),
        "reads the value with the strides of the index": lambda index, value, **args: (
            oarlock.put_along_axis(
                index=index, value=value.ravel()[: index.size].reshape(index.shape), **args
            )
        ),
        "wraps negative indices": partial(oarlock.put_along_axis, profile="paddle-3.3"),
    },
)
