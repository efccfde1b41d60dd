"""What an operator's `sized.py` is written with: a valid call for any shape and axis.

Its `call(shape, axis)` gives arguments as a table writes them. The axis may be negative. `RANKS`
lists the ranks that it takes, if those are not 1 to 5. `HAS_FLOAT8` says that Paddle 3.3 has
such a kernel for the CPU. `ROOMY` is the call for views and second calls, where one that follows
from the plainest would hide a misread item.
"""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from oarlock_conformance.worker.slots import Named
from oarlock_conformance.worker.wire import dtype_named

SUMMABLE = 7  # 36 items below this have an exact sum in bfloat16
COMPLEX_PERIOD = 37
FITTING = "fitting"  # stands for an `out_grad` of the forward result's shape
OWN_DTYPE = "of the case"  # as a `dtype` argument


def scattered(shape: Sequence[int], values: int = 101) -> Named:
    """For an operator that reads values: so many, in no order."""
    return {"shape": list(shape), "high": values}


def with_nans(shape: Sequence[int]) -> Named:
    return {"shape": list(shape), "nan": True}


def data(shape: Sequence[int], below: int | None = None) -> Named:
    """A tensor that gets its dtype and its items from each case."""
    return {"shape": list(shape)} | ({"modulo": below} if below else {})


def index(shape: Sequence[int], size: int) -> Named:
    return {"dtype": "int64", "shape": list(shape), "seed": 1, "low": 0, "high": size}


def listed(integers: Any) -> Named:
    return {"dtype": "int64", "data": np.asarray(integers).tolist()}


def tuples(count: int, sizes: Sequence[int]) -> Named:
    """Indices into these axes, a tuple in each row."""
    return listed((5 * np.arange(count)[:, None] + np.arange(1, len(sizes) + 1)) % sizes)


def batch(shape: Sequence[int], below: int | None = None) -> Named:
    """Three sequences, of which the second is empty."""
    return data(shape, below) | {"lod": [[0, shape[0] // 2, shape[0] // 2, shape[0]]]}


def resized(shape: Sequence[int], axis: int, size: int) -> list[int]:
    sizes = list(shape)
    sizes[axis] = size
    return sizes


def with_items(args: Named, dtype: str) -> Named:
    """Items count on from tensor to tensor, as far as the dtype tells them apart."""
    starts, kind = itertools.count(1, 17), dtype_named(dtype)

    def filled(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(filled, value)]
        if isinstance(value, dict) and "nan" in value:
            odd = math.nan if kind.kind in "fcV" else 0
            return {"shape": value["shape"], "data": [odd, 1, 1, odd, odd, 0, odd], "cycle": True}
        if isinstance(value, dict) and value.keys() == {"shape", "high"}:
            high = 2 if kind.kind == "b" else value["high"]
            return value | {"seed": next(starts), "low": 0, "high": high}
        if not isinstance(value, dict) or value.keys() - {"modulo", "lod"} != {"shape"}:
            return dtype if value == OWN_DTYPE else value
        start, period = next(starts), value.get("modulo")
        value = {key: entry for key, entry in value.items() if key != "modulo"}
        if kind.kind == "b":
            return value | {"seed": start, "low": 0, "high": 2}
        if kind.kind == "c":  # a ramp has no imaginary parts
            parts = np.arange(start, start + 2 * COMPLEX_PERIOD) % (period or math.inf)
            items = parts.astype(f"<f{kind.itemsize // 2}").reshape(-1, 2)
            words = [hex(int.from_bytes(item.tobytes(), "little")) for item in items]
            return value | {"bits": words, "cycle": True}
        widest = 13 if "float8" in dtype else {1: 113, 2: 251}.get(kind.itemsize, 8191)
        return value | {"start": start, "modulo": min(period or widest, widest)}

    return {name: filled(value) for name, value in args.items()}
