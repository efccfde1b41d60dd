"""A valid call of each member for any shape and axis."""

from oarlock_conformance.cases.sizing import data, scattered

TARGETS = ("float32", "int64", "float16", "int32", "bool")
HAS_FLOAT8 = {"assign": True}
call = {
    "assign": lambda shape: {"x": data(shape)},
    "cast": lambda shape: {"x": scattered(shape), "dtype": TARGETS[sum(shape) % len(TARGETS)]},
}
