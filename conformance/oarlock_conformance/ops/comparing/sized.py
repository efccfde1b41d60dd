"""A valid call of each member for any shape and axis."""

from oarlock_conformance.cases.sizing import resized, scattered
from oarlock_conformance.worker.slots import Named
from oarlock_reference.catalogue import OPERATORS

ROOMY = {
    op: {"x": scattered([2, 18], 3), "y": scattered([2, 18], 3)}
    for op, operator in OPERATORS.items()
    if operator.family == "comparing"
}


def call(shape: list[int], axis: int) -> Named:
    """`y` is repeated along the axis."""
    return {"x": scattered(shape, 3), "y": scattered(resized(shape, axis, 1), 3)}
