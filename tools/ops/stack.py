from functools import partial

import numpy as np

from oarlock import concat, stack
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes, refusing, shortcut


def joined_and_reshaped(xs: list[Tensor], axis: int = 0) -> Tensor:
    return stack(xs).reshape(stack(xs, axis).shape)


def axis_in_the_inputs(xs: list[Tensor], axis: int = 0) -> Tensor:
    return stack(xs, axis + xs[0].ndim if xs and -xs[0].ndim <= axis < 0 else axis)


def scalars_as_vectors(xs: list[Tensor], axis: int = 0) -> Tensor:
    result = stack(xs, axis)
    return result[:, None] if result.ndim == 1 else result


refuses = partial(refusing, stack)
NOTES = Notes(
    bounded=["axis"],
    misreadings={
        "always stacks on axis 0, then reshapes": joined_and_reshaped,
        "counts a negative axis in the inputs": axis_in_the_inputs,
        "takes scalars for vectors": scalars_as_vectors,
        "uses an axis of size 1": shortcut(
            stack, lambda xs, axis=0: xs and axis == 0 and xs[0].shape[:1] == (1,), concat
        ),
        "shortcut for one input": shortcut(
            stack, lambda xs, **_: len(xs) == 1, lambda xs, **_: xs[0]
        ),
        "casts to the first dtype": lambda xs, axis=0: stack(
            [x.astype(xs[0].dtype) for x in xs], axis
        ),
        "broadcasts": lambda xs, axis=0: stack(list(np.broadcast_arrays(*xs)), axis),
        "compares only the counts of items": lambda xs, axis=0: stack(
            [x.reshape(xs[0].shape) if x.size == xs[0].size else x for x in xs], axis
        ),
        "skips empty inputs": lambda xs, axis=0: stack([x for x in xs if x.size] or xs, axis),
        "takes empty inputs, as NumPy does": partial(stack, profile="paddle-3.3"),
        "takes 256 inputs at most": lambda xs, axis=0: stack(xs[:256], axis),
        "wraps the axis": lambda xs, axis=0: stack(xs, axis % (xs[0].ndim + 1)),
        "refuses a negative axis": refuses(lambda xs, axis=0: axis < 0),
        "refuses the last axis": refuses(lambda xs, axis=0: axis == xs[0].ndim > 0),
        "refuses scalars": refuses(lambda xs, **_: xs[0].ndim == 0),
    },
    equivalent={
        "The inputs share one shape and dtype, or the same rule is broken.": [
            "stack: xs[0] -> xs[-1]",
            "stack: xs[0] -> xs[-1] #2",
        ],
        "That turn compares the first input with itself.": [
            "stack: for n, x in enumerate(xs, 1) -> no first turn",
            "stack: for n, x in enumerate(xs, 1) -> no first turn #2",
        ],
    },
)
