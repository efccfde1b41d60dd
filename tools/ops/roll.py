from functools import partial
from typing import Any

import numpy as np

from oarlock import roll
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes, refusing, shortcut
from tools.ops._slicing import as_int32, integers, rewriting


def last_shift_wins(x: Tensor, shifts: Any, axis: Any = ()) -> Tensor:
    if len(shifts) != len(axis):
        return roll(x, shifts, axis)
    by_axis = dict(zip(axis, integers(shifts)))
    return roll(x, [*by_axis.values()], [*by_axis])


def by_two_slices(x: Tensor, shifts: Any, axis: Any = ()) -> Tensor:
    """As converters do it, with bounds that clamp where a shift should wrap."""
    result = roll(x, shifts, axis)
    is_clamped = len(axis) == 1 and abs(integers(shifts)[0]) > x.shape[axis[0]]
    return x if is_clamped else result


def in_memory_order(x: Tensor, shifts: Any, axis: Any = ()) -> Tensor:
    return roll(x.T, shifts).T if not axis and np.isfortran(x) else roll(x, shifts, axis)


rewrites = partial(rewriting, roll)
refuses = partial(refusing, roll)
NOTES = Notes(
    bounded=["axis", "length of shifts"],
    misreadings={
        "rolls the other way": rewrites(lambda shift: -max(shift, 1 - 2**63), "shifts"),
        "shifts cut to 32 bits": rewrites(as_int32, "shifts"),
        "the last shift of an axis wins": last_shift_wins,
        "clamps a long shift": by_two_slices,
        "flattens in the order of memory": in_memory_order,
        "no axis is axis 0": lambda x, shifts, axis=(): roll(x, shifts, axis or [0][: x.ndim]),
        "axes taken as sorted": lambda x, shifts, axis=(): roll(x, shifts, sorted(axis)),
        "one shift serves every axis": lambda x, shifts, axis=(): roll(
            x, [*shifts] * len(axis) if len(shifts) == 1 and axis else shifts, axis
        ),
        "shortcut for no shift": shortcut(
            roll, lambda shifts, **_: len(shifts) and not any(integers(shifts)), lambda x, **_: x
        ),
        "refuses a negative axis": refuses(lambda axis=(), **_: min(axis, default=0) < 0),
        "refuses rank 0": refuses(lambda x, **_: x.ndim == 0),
        "refuses empty input": refuses(lambda x, **_: x.size == 0),
    },
    equivalent={
        "With no axis there is one shift, so first is last.": ["roll: shifts[0] -> shifts[-1]"],
    },
)
