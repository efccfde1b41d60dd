from typing import Any

import numpy as np

from oarlock import assign_pos
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes, refusing


def inverse(**args: Any) -> Tensor:
    result = assign_pos(**args)
    return np.sort(result)[result.argsort()]


def widening(x: Tensor, cum_count: Tensor, eff_num_len: Any) -> Tensor:
    if x.dtype == cum_count.dtype == "int32":
        x, cum_count = x.astype("int64"), cum_count.astype("int64")
    return assign_pos(x, cum_count, eff_num_len)


NOTES = Notes(
    beyond_the_tables={
        "A backend may overwrite cum_count, so nothing may overlap it.": [
            "refuses tensors that overlap"
        ],
    },
    races={
        "x": lambda x: assign_pos(x, [len(x)] * 2, len(x)),
        "cum_count": lambda x: assign_pos([-1], x, 0),
    },
    misreadings={
        "gives tokens, not slots": lambda x, **rest: (
            assign_pos(x, **rest) // (x.shape[-1] if x.ndim > 1 else 1)
        ),
        "numbers only the kept slots": lambda x, **rest: assign_pos(x[x >= 0], **rest),
        "gives the inverse": inverse,
        "takes int32": widening,
        "drops only -1": refusing(assign_pos, lambda x, **_: (x < -1).any()),
        "refuses an idle expert": refusing(
            assign_pos, lambda cum_count, **_: (np.diff(cum_count) == 0).any()
        ),
    },
    equivalent={
        "A valid cum_count follows from x.": [
            "caches results by everything but the items of cum_count"
        ],
        "A value that float64 rounds is out of range either way.": ["int64 through float64"],
    },
)
