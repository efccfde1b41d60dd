import math
from functools import partial

from oarlock import flatten, reshape
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Function, Notes, refusing, shortcut


def with_axes(read: Function) -> Function:
    """`read` takes the rank and both axes, and gives those that the port uses."""
    return lambda x, start_axis=0, stop_axis=-1: flatten(x, *read(x.ndim, start_axis, stop_axis))


def to_matrix(x: Tensor, start_axis: int = 0, stop_axis: int = -1) -> Tensor:
    result = flatten(x, start_axis, stop_axis)
    return result.reshape(math.prod(result.shape[:-1]), -1) if result.ndim > 2 else result


def through_reshape(x: Tensor, start_axis: int = 0, stop_axis: int = -1) -> Tensor:
    return reshape(x, flatten(x, start_axis, stop_axis).shape)


refuses = partial(refusing, flatten)
NOTES = Notes(
    bounded=["start_axis", "stop_axis"],
    misreadings={
        "gives a matrix, as ONNX does": to_matrix,
        "hands its sizes to reshape": through_reshape,
        "starts at 1 by default": lambda x, start_axis=1, stop_axis=-1: flatten(
            x, start_axis if x.ndim > 1 else 0, stop_axis
        ),
        "ignores the stop": with_axes(lambda rank, start, stop: (start, -1)),
        "leaves the stop out": with_axes(
            lambda rank, start, stop: (start, stop - (0 <= start < stop))
        ),
        "clamps the stop": with_axes(
            lambda rank, start, stop: (start, min(stop, rank - 1) if rank else stop)
        ),
        "sorts the axes": with_axes(
            lambda rank, *axes: sorted(axes) if min(axes) >= 0 else axes,
        ),
        "shortcut for a scalar": shortcut(flatten, lambda x, **_: x.ndim == 0, lambda x, **_: x),
        "refuses a negative start": refuses(lambda x, start_axis=0, **_: start_axis < 0),
        "refuses one axis": refuses(lambda x, start_axis=0, stop_axis=-1: start_axis == stop_axis),
        "refuses rank 6": refuses(lambda x, **_: x.ndim > 5),
        "refuses empty input": refuses(lambda x, **_: x.size == 0),
    },
)
