import numpy as np

import oarlock
from tools.ops import Notes, refusing
from tools.ops._values import changing, flushed, in_numpy

OPPOSITES = {"less_equal": "greater_than", "greater_equal": "less_than"}
OPPOSITES |= {opposite: op for op, opposite in OPPOSITES.items()}


def _notes(op: str) -> Notes:
    kernel = getattr(oarlock, op)
    misreadings = {
        "flushes subnormals": changing(op, flushed),
        "takes NaN for 0": changing(op, lambda x: np.where(np.isnan(x), 0, x)),
        "compares the difference with 0": in_numpy(
            op, lambda x, y: kernel(x - y, np.zeros((), x.dtype))
        ),
        "repeats only y": refusing(kernel, lambda x, y: np.broadcast(x, y).shape != x.shape),
        "aligns shapes from the left": lambda x, y: kernel(
            x, y.reshape(y.shape + (1,) * (x.ndim - y.ndim))
        ),
    }
    if op in OPPOSITES:
        misreadings["negates the opposite"] = in_numpy(
            op, lambda x, y: ~getattr(oarlock, OPPOSITES[op])(x, y)
        )
    return Notes(
        misreadings=misreadings,
        equivalent={
            "A real number has no imaginary part to decide, but for two that are equal.": [
                "_compared: if x.dtype.kind == 'c' -> always true"
            ]
        },
    )


NOTES = {op: _notes(op) for op in ["equal", "not_equal", *OPPOSITES]}
