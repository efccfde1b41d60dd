"""A valid call of each member for any shape and axis."""

from collections.abc import Callable

from oarlock_conformance.cases.sizing import scattered
from oarlock_conformance.worker.slots import Named

call: dict[str, Callable[..., Named]] = {
    **dict.fromkeys(
        ["argmax", "argmin"], lambda shape, axis: {"x": scattered(shape), "axis": axis}
    ),
    **dict.fromkeys(["max", "min"], lambda shape, axis: {"x": scattered(shape), "axis": [axis]}),
    **dict.fromkeys(["any", "all"], lambda shape, axis: {"x": scattered(shape, 3), "axis": [axis]}),
}
ROOMY = {op: make([2, 18], 0) for op, make in call.items()}
