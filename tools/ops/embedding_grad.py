import numpy as np

import oarlock
from tools.ops import Notes
from tools.ops._writing import sum_misreadings

ROWS, ONES = np.zeros((2, 2), np.float32), np.ones((2**16, 2), np.float32)

NOTES = Notes(
    races={"ids": lambda ids: oarlock.embedding_grad(ids, ROWS, ONES, 1)},
    misreadings={
        **sum_misreadings("embedding_grad"),
        "the padding row gets a gradient": lambda padding_idx=-1, **args: oarlock.embedding_grad(
            **args
        ),
    },
)
