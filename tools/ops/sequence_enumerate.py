from functools import partial
from typing import Any

import numpy as np

from oarlock import sequence_enumerate as windows
from tools.ops import Function, Notes, refusing, shortcut


def with_level(level: Function, x: Any, **attributes: Any) -> Any:
    windows(x, **attributes)
    return windows((x[0], [level(x[1])]), **attributes).data, x[1]


def with_lod(lod: Function, x: Any, **attributes: Any) -> Any:
    return windows(x, **attributes).data, lod(x[1])


def padded_by_byte(x: Any, win_size: int, pad_value: int = 0) -> Any:
    result = windows(x, win_size, pad_value)
    repeated = int(np.full(4, pad_value & 255, "u1").view("i4")[0])
    return windows(x, win_size, repeated) if abs(pad_value) > 127 else result


NOTES = Notes(
    races={"lod": lambda x: windows((x[:0, None], [x]), 2)},
    bounded=["last axis of x"],
    misreadings={
        "uses the last level": partial(with_level, lambda lod: lod[-1]),
        "ignores the boundaries": partial(with_level, lambda lod: [0, lod[0][-1]]),
        "keeps only level 0": partial(with_lod, lambda lod: lod[:1]),
        "drops empty sequences": partial(with_lod, lambda lod: [sorted(set(lod[0])), *lod[1:]]),
        "pads with a repeated byte": padded_by_byte,
        "refuses a window past a sequence": refusing(
            windows, lambda x, win_size, **_: win_size > x[1][0][-1] > 0
        ),
        "refuses a negative pad": refusing(windows, lambda pad_value=0, **_: pad_value < 0),
        "shortcut for no rows": shortcut(
            windows,
            lambda x, **_: x[0].shape == (0, 1),
            lambda x, win_size, **_: (np.empty((0, win_size), x[0].dtype), x[1]),
        ),
    },
    equivalent={
        "The axis has one entry, so first is last.": [
            "sequence_enumerate: (row + column, 0) -> (row + column, -1)"
        ],
        "A rank is never negative, so `>` is `!=`.": [
            "sequence_enumerate: data.ndim > 0 -> data.ndim != 0"
        ],
    },
)
