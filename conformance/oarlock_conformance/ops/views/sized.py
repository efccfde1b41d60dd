"""A valid call of each member for any shape and axis."""

import math

from oarlock_conformance.cases.sizing import data
from oarlock_conformance.worker.slots import Named

HAS_FLOAT8 = True


def _read(shape: list[int], axis: int) -> Named:
    """It skips the first item along the axis, which it has last, or first if that is negative."""
    strides = [math.prod(shape[later:]) for later in range(1, len(shape) + 1)]
    sizes, at = list(shape), 0 if axis < 0 else len(shape)
    size, stride = sizes.pop(axis), strides.pop(axis)
    sizes.insert(at, size - 1)
    strides.insert(at, stride)
    return {"x": data(shape), "shape": sizes, "strides": strides, "offset": stride}


def _write(shape: list[int], axis: int) -> Named:
    args = _read(shape, axis)
    return args | {"value": data(args["shape"])}


call = {"as_strided": _read, "strided_copy": _write}
