from functools import partial
from typing import Any

import oarlock
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Function, Notes, refusing, shortcut
from tools.ops._slicing import as_int32, integers, rewriting, with_sorted_axes


def reshaping(shape_for: Function, **args: Any) -> Tensor:
    result: Tensor = oarlock.slice(**args)
    return result.reshape(shape_for(result.shape)) if args.get("decrease_axis") else result


rewrites = partial(rewriting, oarlock.slice)
refuses = partial(refusing, oarlock.slice)
NOTES = Notes(
    bounded=["axes", "decrease_axis", "length of starts", "length of ends"],
    misreadings={
        "bounds cut to 32 bits": rewrites(as_int32, "starts", "ends"),
        "an end of -1 is the size": rewrites(lambda end: 2**31 if end == -1 else end, "ends"),
        "an end of 0 is the size": rewrites(lambda end: end or 2**31, "ends"),
        "a negative start is 0": rewrites(lambda start: max(start, 0), "starts"),
        "axes taken as sorted": with_sorted_axes(oarlock.slice),
        "Python's slices": partial(oarlock.slice, profile="paddle-3.3"),
        "decreases nothing": lambda decrease_axis=(), **args: oarlock.slice(**args),
        "decreases to shape [1]": partial(reshaping, lambda shape: shape or [1]),
        "drops every size of 1": partial(reshaping, lambda shape: [n for n in shape if n != 1]),
        "shortcut for empty input": shortcut(
            oarlock.slice, lambda x, **_: x.size == 0, lambda x, **_: x
        ),
        "refuses a negative axis": refuses(lambda axes, **_: min(axes, default=0) < 0),
        "refuses no axes": refuses(lambda axes, **_: not axes),
        "refuses rank 6": refuses(lambda x, **_: x.ndim > 5),
        "refuses an empty result": refuses(lambda **args: oarlock.slice(**args).size == 0),
        "refuses -1 to 0": refuses(
            lambda starts, ends, **_: (-1, 0) in zip(integers(starts), integers(ends))
        ),
    },
    equivalent={
        "No value breaks both checks, so their order cannot show.": [
            "slice: if axis < -x.ndim, before if axis >= x.ndim"
        ],
    },
)
