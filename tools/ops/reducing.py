from functools import partial
from typing import Any

import numpy as np

import oarlock
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Function, Notes
from tools.ops._values import TRUTH_SURVIVES, changing, flushed


def _from(op: str, start: Function) -> Function:
    """A port whose search starts from a number that may be too good."""
    bound = np.maximum if "max" in op else np.minimum
    return changing(op, lambda x: bound(x, start(x.dtype) * (-1 if "max" in op else 1)))


def _last_of_equals(op: str, x: Tensor, **args: Any) -> Any:
    right = getattr(oarlock, op)(x, **args)
    return np.array(x.size - 1 - getattr(oarlock, op)(x[::-1], **args)) if x.ndim == 1 else right


def _notes(op: str) -> Notes:
    misreadings = {
        "starts from 0": _from(op, lambda _: 0),
        "flushes subnormals": changing(op, flushed),
    }
    if op.startswith("arg"):
        misreadings["takes the last of equals"] = partial(_last_of_equals, op)
    else:
        misreadings["starts from the last finite number"] = _from(
            op, lambda dtype: np.finfo(dtype).max
        )
    return Notes(
        races={"x": getattr(oarlock, op)},
        misreadings=misreadings,
        equivalent={
            "Only the sign counts.": ["_extreme: math.copysign(1, zero) -> math.copysign(2, zero)"],
            "A set is never the longer.": [
                "_reduced: len(set(axes)) < len(axes) -> len(set(axes)) != len(axes)"
            ],
        },
        beyond_the_tables={
            "It takes a line of 2^31 items, which is more than the reference reads.": [
                "_in_dtype: dtype not in IDS or places.max(initial=0) > np.iinfo(dtype).max "
                "-> dtype not in IDS",
                "_in_dtype: places.max(initial=0) > np.iinfo(dtype).max "
                "-> places.max(initial=0) >= np.iinfo(dtype).max",
                "_in_dtype: initial=0 -> initial=1",
                "_in_dtype: initial=0 -> initial=-1",
            ]
        },
    )


NOTES = {op: _notes(op) for op in ("argmax", "argmin", "max", "min")} | {
    op: Notes(
        misreadings={"cuts floats to integers": changing(op, np.trunc)},
        equivalent=TRUTH_SURVIVES,
    )
    for op in ("any", "all")
}
