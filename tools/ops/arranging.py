import numpy as np

import oarlock
from tools.ops import Notes

NOTES = {
    "meshgrid": Notes(
        sized_by_result=True,
        bounded=["length of xs", "length of the result"],
        misreadings={
            "swaps the first two axes": lambda xs: [
                each.swapaxes(0, 1) for each in oarlock.meshgrid(xs)
            ]
        },
        equivalent={
            "An input has rank 1 at most.": ["channels-last strides of xs misread"],
            "No list breaks both rules.": [
                "meshgrid: for n, x in enumerate(xs, 1), before if not xs",
                "meshgrid: if len(xs) == 1 and profile < PADDLE_3_3, "
                "before for n, x in enumerate(xs, 1)",
            ],
            "That turn compares the first input with itself.": [
                "meshgrid: for n, x in enumerate(xs, 1) -> no first turn"
            ],
            "If any two inputs differ, one differs from the last.": ["meshgrid: xs[0] -> xs[-1]"],
        },
    ),
    "expand_as": Notes(
        unread=["y"],
        misreadings={
            "repeats y too": lambda x, y: oarlock.expand_as(x, np.broadcast_arrays(x, y)[1])
        },
        equivalent={
            "Only the shape of y is read.": ["one tensor as two arguments is read once"],
            "Neither is negative.": ["_expand_as_node: default=0 -> default=1"],
        },
    ),
    "flip": Notes(
        misreadings={
            "no axis is every axis": lambda x, axis: oarlock.flip(x, axis or [*range(x.ndim)])
        },
        equivalent={
            "A set is never the longer.": [
                "flip: len(set(named)) < len(named) -> len(set(named)) != len(named)",
                "flip: len(axes) < len(named) -> len(axes) != len(named)",
            ]
        },
    ),
    "unstack": Notes(
        misreadings={
            "squeezes every axis": lambda **args: [*map(np.squeeze, oarlock.unstack(**args))]
        },
        beyond_the_tables={
            "It takes a result of 2^20 pieces, which is more than a case may hold.": [
                "unstack: x.size == 0 and x.shape[axis] > MAX_EMPTY_PIECES "
                "-> x.shape[axis] > MAX_EMPTY_PIECES",
                "unstack: x.shape[axis] > MAX_EMPTY_PIECES -> x.shape[axis] >= MAX_EMPTY_PIECES",
            ]
        },
    ),
}
