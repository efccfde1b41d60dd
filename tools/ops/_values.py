"""Mistakes that the ports of several operators make with values."""

from typing import Any

import numpy as np

import oarlock
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Function

ONE_TENSOR = [f"one tensor as two arguments is {how}" for how in ("refused", "read once")]
TRUTH_SURVIVES = {
    "No integer but 0 rounds to 0.": ["int32 through float32", "int64 through float64"],
    "The two have their sign in one place, and any other bit makes an item true.": [
        "bfloat16 taken for float16"
    ],
}


def changing(op: str, change: Function) -> Function:
    """A port that reads each of its floats as something else."""

    def read(value: Any) -> Any:
        is_float = isinstance(value, np.ndarray) and value.dtype.kind == "f"
        return np.asarray(change(value), value.dtype) if is_float else value

    return lambda **args: getattr(oarlock, op)(**{name: read(each) for name, each in args.items()})


def flushed(x: Tensor) -> Tensor:
    return np.where(abs(x) < np.finfo(x.dtype).tiny, np.copysign(0, x), x)


def in_numpy(op: str, compute: Function) -> Function:
    """A port that checks as ours does, and then computes otherwise."""

    def port(**args: Any) -> Any:
        right = getattr(oarlock, op)(**args)
        return np.asarray(compute(**args), right.dtype)

    return port
