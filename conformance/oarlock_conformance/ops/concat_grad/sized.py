"""A valid call of concat_grad for any shape and axis."""

from oarlock_conformance.cases.sizing import data, resized
from oarlock_conformance.worker.slots import Named

HAS_FLOAT8 = True


def call(shape: list[int], axis: int) -> Named:
    xs = [data(shape), data(resized(shape, axis, 3))]
    return {"xs": xs, "out_grad": data(resized(shape, axis, shape[axis] + 3)), "axis": axis}
