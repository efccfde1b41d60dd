import numpy as np

import oarlock
from tools.ops import Notes
from tools.ops._writing import sum_misreadings

ROWS, ONES = np.zeros((2, 2), np.float32), np.ones((2**16, 2), np.float32)

NOTES = Notes(
    races={"index": lambda index: oarlock.gather_nd_grad(ROWS, index[:, None], ONES)},
    misreadings=sum_misreadings("gather_nd_grad"),
)
