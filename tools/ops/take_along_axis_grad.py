import numpy as np

import oarlock
from tools.ops import Notes
from tools.ops._writing import sum_misreadings

ROWS, ONES = np.zeros((2, 2), np.float32), np.ones((2**16, 2), np.float32)

NOTES = Notes(
    races={"index": lambda index: oarlock.take_along_axis_grad(ROWS[0], index, ONES[:, 0], 0)},
    misreadings=sum_misreadings("take_along_axis_grad"),
)
