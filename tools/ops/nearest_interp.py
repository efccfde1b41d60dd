from typing import Any

import numpy as np

import oarlock
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Function, Notes
from tools.ops._values import ONE_TENSOR


def _placing(place: Function) -> Function:
    """A port that finds the sources along the last axis otherwise."""

    def port(x: Tensor, **args: Any) -> Tensor:
        right = oarlock.nearest_interp(x, **args)
        if x.shape[:-1] != right.shape[:-1] or args.get("align_corners"):
            return right
        old, new = x.shape[-1], right.shape[-1]
        return x[..., [int(place(i, old, new)) for i in range(new)]]

    return port


NOTES = Notes(
    bounded=["length of size", "length of scale"],
    misreadings={
        "divides integers": _placing(lambda i, old, new: i * old // new),
        "takes the nearest centre": _placing(lambda i, old, new: (i + 0.5) * old / new),
        "steps by the sizes, whatever the scale": _placing(
            lambda i, old, new: np.float32(old / new) * np.float32(i)
        ),
        "never aligns corners": lambda align_corners=False, **args: oarlock.nearest_interp(**args),
    },
    equivalent={
        "x has a rank that no other argument has.": ONE_TENSOR,
        "No rank breaks both rules.": [
            "nearest_interp: if x.ndim == 3, before if not 3 <= x.ndim <= 5"
        ],
    },
    beyond_the_tables={
        "A product rounds up to the old size only past 2^23 new items.": [
            "_sources: old - 1 -> old + 1 #2",
            "_sources: old - 1 -> old - 0 #2",
        ],
    },
)
