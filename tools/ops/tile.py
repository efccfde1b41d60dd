from functools import partial
from typing import Any

from oarlock import tile
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes, refusing, shortcut
from tools.ops._slicing import as_int32, integers, rewriting


def left_aligned(x: Tensor, repeat_times: Any) -> Tensor:
    return tile(x, [*repeat_times] + [1] * (x.ndim - len(repeat_times)))


def with_trailing_axes(x: Tensor, repeat_times: Any) -> Tensor:
    return tile(x.reshape(x.shape + (1,) * (len(repeat_times) - x.ndim)), repeat_times)


def item_by_item(x: Tensor, repeat_times: Any) -> Tensor:
    shape = tile(x, repeat_times).shape
    result = x.reshape((1,) * (len(shape) - x.ndim) + x.shape)
    for axis, size in enumerate(shape):
        result = result.repeat(size // max(result.shape[axis], 1), axis)
    return result


rewrites = partial(rewriting, tile)
refuses = partial(refusing, tile)
returns_x = partial(shortcut, tile, result=lambda x, repeat_times: x)
NOTES = Notes(
    bounded=["length of repeat_times"],
    misreadings={
        "short repeats aligned from the left": left_aligned,
        "new axes at the end": with_trailing_axes,
        "repeats each item": item_by_item,
        "-1 keeps a size": rewrites(lambda repeat: 1 if repeat == -1 else repeat, "repeat_times"),
        "repeats cut to 32 bits": rewrites(as_int32, "repeat_times"),
        "takes a repeat of 0": partial(tile, profile="paddle-3.3"),
        "shortcut for ones": returns_x(lambda x, repeat_times: {*integers(repeat_times)} == {1}),
        "shortcut for empty input": returns_x(lambda x, repeat_times: x.size == 0),
        "refuses short repeats": refuses(lambda x, repeat_times: len(repeat_times) < x.ndim),
        "refuses long repeats": refuses(lambda x, repeat_times: len(repeat_times) > x.ndim),
        "refuses rank 0": refuses(lambda x, repeat_times: x.ndim == 0),
        "refuses rank 6": refuses(lambda x, repeat_times: x.ndim > 5),
    },
    equivalent={
        "No value breaks both checks, so their order cannot show.": [
            "tile: if repeat == 0 and profile < PADDLE_3_3, before if repeat < 0"
        ],
    },
)
