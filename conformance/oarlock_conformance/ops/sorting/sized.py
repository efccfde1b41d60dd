"""A valid call of each member for any shape and axis."""

from oarlock_conformance.cases.sizing import scattered

call = {
    "topk": lambda shape, axis: {"x": scattered(shape), "k": 1 + shape[axis] // 3, "axis": axis},
    "argsort": lambda shape, axis: {"x": scattered(shape), "axis": axis},
}
ROOMY = {op: make([3, 12], 1) for op, make in call.items()}
