"""A valid call of each member for any shape and axis."""

from functools import partial

from oarlock_conformance.cases.sizing import resized, scattered, with_nans
from oarlock_conformance.worker.slots import Named
from oarlock_reference.catalogue import OPERATORS


def _of_two(values: int, shape: list[int], axis: int) -> Named:
    """`y` is repeated along the axis."""
    return {"x": scattered(shape, values), "y": scattered(resized(shape, axis, 1), values)}


call = {
    **{f"logical_{how}": partial(_of_two, 3) for how in ("and", "or", "xor")},
    **{f"bitwise_{how}": partial(_of_two, 101) for how in ("and", "or", "xor")},
    "logical_not": lambda shape: {"x": scattered(shape, 3)},
    "bitwise_not": lambda shape: {"x": scattered(shape)},
    "isnan": lambda shape: {"x": with_nans(shape)},
}
ROOMY = {op: {name: scattered([2, 18]) for name in OPERATORS[op].plainest} for op in call}
ROOMY["isnan"] = {"x": with_nans([2, 18])}
