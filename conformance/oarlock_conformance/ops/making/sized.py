"""A valid call of each member for any shape and axis."""

from oarlock_conformance.cases.sizing import OWN_DTYPE, data, scattered

RANKS = {"arange": (1,)}
call = {
    "full": lambda shape: {"shape": shape, "value": 1 + len(shape), "dtype": OWN_DTYPE},
    "full_like": lambda shape: {"x": data(shape), "value": 1},
    "arange": lambda shape: {"start": -3, "end": 2 * shape[0] - 4, "step": 2, "dtype": OWN_DTYPE},
    "one_hot": lambda shape: {"x": scattered(shape, 3), "num_classes": 3},
    "numel": lambda shape: {"x": data(shape)},
}
ROOMY = {"one_hot": {"x": scattered([2, 9], 5), "num_classes": 5}}
