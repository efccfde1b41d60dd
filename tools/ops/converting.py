from functools import partial

import numpy as np

import oarlock
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Function, Notes
from tools.ops._values import changing, flushed


def _truncating(x: Tensor, dtype: str) -> Tensor:
    if x.dtype == np.float32 and dtype == "bfloat16":
        x = np.array(x.view(np.uint32) & 0xFFFF0000).view(np.float32)
    return oarlock.cast(x, dtype)


def _rounding(how: Function, x: Tensor, dtype: str) -> Tensor:
    return oarlock.cast(np.array(how(x)) if x.dtype.kind == "f" and "int" in dtype else x, dtype)


def _saturating(x: Tensor, dtype: str) -> Tensor:
    if x.dtype.kind == "i" and "int" in dtype:
        x = np.array(x.astype(object).clip(np.iinfo(dtype).min, np.iinfo(dtype).max), dtype)
    return oarlock.cast(x, dtype)


NOTES = {
    "cast": Notes(
        misreadings={
            "cuts off to bfloat16": _truncating,
            "rounds to the nearest integer": partial(_rounding, np.rint),
            "rounds down to an integer": partial(_rounding, np.floor),
            "clamps integers": _saturating,
            "flushes subnormals": changing("cast", flushed),
            "clamps infinities": changing("cast", lambda x: np.nan_to_num(x, nan=np.nan)),
            "makes bool through int8": lambda x, dtype: oarlock.cast(
                oarlock.cast(x, "int8") if dtype == "bool" else x, dtype
            ),
        }
    )
}
