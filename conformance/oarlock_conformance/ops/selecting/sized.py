"""A valid call of each member for any shape and axis."""

from collections.abc import Callable

from oarlock_conformance.cases.sizing import data, index, scattered
from oarlock_conformance.worker.slots import Named

call: dict[str, Callable[..., Named]] = {
    "nonzero": lambda shape: {"x": scattered(shape, 3)},
    "masked_select": lambda shape: {"x": data(shape), "mask": index(shape, 2) | {"dtype": "bool"}},
}
ROOMY = {op: make([2, 18]) for op, make in call.items()}
