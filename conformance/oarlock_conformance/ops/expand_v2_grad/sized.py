"""A valid call of expand_v2_grad for any shape and axis."""

from oarlock_conformance.cases.sizing import SUMMABLE, data, resized
from oarlock_conformance.worker.slots import Named


def call(shape: list[int], axis: int) -> Named:
    return {"x": data(resized(shape, axis, 1)), "out_grad": data(shape, SUMMABLE)}
