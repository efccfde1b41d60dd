import numpy as np

import oarlock
from tools.ops import Notes
from tools.ops._values import in_numpy


def _notes(op: str) -> Notes:
    kernel = getattr(oarlock, op)
    return Notes(
        misreadings={
            "multiplies by a mask": in_numpy(
                op, lambda x, diagonal=0: x * kernel(np.ones_like(x), diagonal)
            ),
            "counts diagonals downwards": lambda x, diagonal=0: kernel(x, -diagonal),
        }
    )


NOTES = {op: _notes(op) for op in ("tril", "triu")}
