import numpy as np

import oarlock
from tools.ops import Notes
from tools.ops._values import in_numpy

NOTES = Notes(
    misreadings={
        "multiplies by the mask": in_numpy(
            "where", lambda condition, x, y: condition * x + ~condition * y
        ),
        "broadcasts": lambda condition, x, y: oarlock.where(*np.broadcast_arrays(condition, x, y)),
    }
)
