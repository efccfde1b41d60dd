"""A valid call of each member for any shape and axis."""

from collections.abc import Callable

from oarlock_conformance.cases.sizing import scattered
from oarlock_conformance.worker.slots import Named

call: dict[str, Callable[..., Named]] = {
    "topk": lambda shape, axis: {"x": scattered(shape), "k": 1 + shape[axis] // 3, "axis": axis},
    "argsort": lambda shape, axis: {"x": scattered(shape), "axis": axis},
}
ROOMY = {op: make([3, 12], 1) for op, make in call.items()}
