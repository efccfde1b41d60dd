from typing import Any

import numpy as np

import oarlock
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Function, Notes
from tools.ops._values import ONE_TENSOR


def _through(op: str, narrow: str) -> Function:
    return lambda value, **args: getattr(oarlock, op)(value=np.array(value).astype(narrow), **args)


def _counting_down(start: Any, end: Any, step: Any, dtype: str = "int64") -> Tensor:
    items = oarlock.arange(start, end, step, dtype)
    return items[: int(np.ravel((end - start) // step)[0])]


FILLING = {
    op: {f"value through {each}": _through(op, each) for each in ("float32", "float64")}
    for op in ("full", "full_like")
}
NOTES = {
    "full": Notes(
        sized_by_result=True,
        bounded=["length of shape"],
        misreadings=FILLING["full"],
        equivalent={"Neither is negative.": ["full: default=0 -> default=1"]},
    ),
    "full_like": Notes(
        unread=["x"],
        misreadings=FILLING["full_like"],
        equivalent={
            "There is one number.": ["full_like: numbers_in(value)[0] -> numbers_in(value)[-1]"]
        },
    ),
    "arange": Notes(
        sized_by_result=True,
        misreadings={
            "rounds the count down": _counting_down,
            "counts in float64": lambda dtype="int64", **args: oarlock.arange(
                **args, dtype="float64"
            ).astype(dtype),
        },
        equivalent={
            "There is one number.": ["arange: numbers_in(each)[0] -> numbers_in(each)[-1]"],
            "The two are not equal by then.": [
                "arange: start < end -> start <= end",
                "arange: step > 0 -> step >= 0",
            ],
            "No step breaks both rules.": [
                "arange: if step == 0, before if not math.isfinite(step)"
            ],
        },
    ),
    "one_hot": Notes(
        races={"x": lambda x: oarlock.one_hot(x, 2)},
        misreadings={
            "wraps an index": lambda x, num_classes: oarlock.one_hot(x % num_classes, num_classes)
        },
        equivalent={"No number is a class of so many.": ONE_TENSOR},
        beyond_the_tables={
            "A case has no room for 2^24 classes.": [
                "int32 through float32",
                "int64 through float64",
            ]
        },
    ),
    "numel": Notes(
        unread=["x"], equivalent={"Nothing else counts.": ["caches results by its first shape"]}
    ),
}
