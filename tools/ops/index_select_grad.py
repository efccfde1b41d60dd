import numpy as np

import oarlock
from tools.ops import Notes
from tools.ops._writing import sum_misreadings

ROWS, ONES = np.zeros((2, 2), np.float32), np.ones((2**16, 2), np.float32)

NOTES = Notes(
    races={"index": lambda index: oarlock.index_select_grad(ROWS, index, ONES)},
    misreadings=sum_misreadings("index_select_grad"),
    equivalent={"An index has rank 2 at most.": ["channels-last strides of index misread"]},
)
