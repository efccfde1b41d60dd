"""A valid call of each member for any shape and axis."""

from oarlock_conformance.cases.sizing import data, resized
from oarlock_conformance.worker.slots import Named

HAS_FLOAT8 = {"reshape": True}


def _reshape(shape: list[int], axis: int) -> Named:
    return {"x": data(shape), "shape": [*shape[:axis], -1, shape[axis]]}


def _squeeze(shape: list[int], axis: int) -> Named:
    """A vector stays as it is."""
    return {"x": data(resized(shape, axis, 1) if shape[1:] else shape), "axes": [axis]}


call = {
    "reshape": _reshape,
    "flatten": lambda shape, axis: {"x": data(shape), "start_axis": axis, "stop_axis": -1},
    "squeeze": _squeeze,
    "unsqueeze": lambda shape, axis: {"x": data(shape), "axes": [axis]},
}
