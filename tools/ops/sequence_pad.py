from functools import partial
from typing import Any

import numpy as np

from oarlock import sequence_pad as pad
from tools.ops import Function, Notes, refusing
from tools.ops._ragged import with_lod, without_empty_sequences


def changed(change: Function, **args: Any) -> Any:
    return change(*pad(**args))


def with_pad(change: Function, x: Any, pad_value: Any, padded_length: int = -1) -> Any:
    pad(x, pad_value, padded_length)
    return pad(x, change(pad_value), padded_length)


def on_the_left(padded: Any, length: Any) -> Any:
    return np.array([np.roll(rows, -count, 0) for rows, count in zip(padded, length)]), length


def cutting(x: Any, pad_value: Any, padded_length: int = -1) -> Any:
    padded, length = pad(x, pad_value)
    if 0 <= padded_length < padded.shape[1]:
        return padded[:, :padded_length], length
    return pad(x, pad_value, padded_length)


def lengths_by_value(x: Any, pad_value: Any, padded_length: int = -1) -> Any:
    padded, length = pad(x, pad_value, padded_length)
    differs = (padded != pad_value).any(tuple(range(2, padded.ndim))) if padded.size else None
    return padded, length if differs is None else differs.sum(1)


NOTES = Notes(
    races={"lod": lambda x: pad((x[:0, None], [x]), x[0], 2)},
    misreadings={
        "pads on the left": partial(changed, on_the_left),
        "steps come first": partial(
            changed, lambda padded, length: (padded.swapaxes(0, 1), length)
        ),
        "lengths are int32": partial(changed, lambda padded, length: (padded, length.astype("i4"))),
        "lengths are a column": partial(changed, lambda padded, length: (padded, length[:, None])),
        "lengths count what is not pad": lengths_by_value,
        "pads with a row's first item": partial(with_pad, lambda value: value.reshape(-1)[:1]),
        "a pad that equals 0 is memset": partial(
            with_pad, lambda value: value if value.any() else np.zeros_like(value)
        ),
        "converts the pad": lambda x, pad_value, **args: pad(
            x, pad_value.astype(x[0].dtype), **args
        ),
        "cuts long sequences": cutting,
        "0 stands for the longest": lambda padded_length=-1, **args: pad(
            **args, padded_length=padded_length or -1
        ),
        "drops empty sequences": with_lod(pad, without_empty_sequences),
        "refuses the longest length": refusing(
            pad, lambda x, padded_length=-1, **_: padded_length == np.diff(x[1][0]).max()
        ),
        "refuses a batch of no rows": refusing(pad, lambda x, **_: not len(x[0])),
    },
    equivalent={
        "There is one level by then, so first is last.": [
            "sequence_pad: lod[0] -> lod[-1]",
            "sequence_pad: lod[0] -> lod[-1] #2",
        ],
        "There is a level by then, so `>` is `!=`.": ["_check_lod: len(lod) > 1 -> len(lod) != 1"],
        "The arguments differ in rank, so they are never one tensor.": [
            "one tensor as two arguments is refused",
            "one tensor as two arguments is read once",
        ],
    },
)
