"""A valid call of nearest_interp for any shape and axis."""

from oarlock_conformance.cases.sizing import data
from oarlock_conformance.worker.slots import Named

RANKS = (4, 5)


def call(shape: list[int], axis: int) -> Named:
    """The channels come last if the axis is odd."""
    is_last = axis % len(shape) % 2
    old = shape[1:-1] if is_last else shape[2:]
    size = [each + 1 + each // 8 for each in old]
    return {"x": data(shape), "size": size, "data_format": "NHWC" if is_last else "NCHW"}
