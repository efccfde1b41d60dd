from typing import Any

import numpy as np

import oarlock
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Function, Notes
from tools.ops._values import changing, flushed


def _with_places(op: str, change: Function) -> Function:
    def port(**args: Any) -> Any:
        values, places = getattr(oarlock, op)(**args)
        return values, np.array(change(values, places), np.int64)

    return port


def _first_of_equals(values: Tensor, places: Tensor) -> Any:
    """As a port that looks each value up again."""
    return [places[np.argmax(values == value)] for value in values] if values.ndim == 1 else places


TOO_LARGE = {"Its indices would take 16 GiB, more than a case may give.": ["offsets past 2^31"]}


def _notes(op: str, **own: Function) -> Notes:
    return Notes(
        races={"x": lambda x: oarlock.topk(x, 9) if op == "topk" else oarlock.argsort(x[:4096])},
        misreadings={
            "gives equal items one index": _with_places(op, _first_of_equals),
            "keeps indices in 16 bits": _with_places(op, lambda _, places: places % 2**16),
            "flushes subnormals": changing(op, flushed),
            **{name.replace("_", " "): port for name, port in own.items()},
        },
        equivalent={
            "All NaNs have one rank, whatever it is.": [
                f"_first_in_order: (True, 0) -> (True, {rank})" for rank in (-1, 1)
            ],
            "NumPy infers any negative size.": [
                "_first_in_order: -1 -> -2",
                "_first_in_order: -1 -> -2 #2",
            ],
        },
        beyond_the_tables=TOO_LARGE if op == "argsort" else {},
    )


NOTES = {
    "topk": _notes(
        "topk", always_takes_the_largest=lambda largest=True, **args: oarlock.topk(**args)
    ),
    "argsort": _notes(
        "argsort",
        reverses_a_rising_sort=lambda x, axis=-1, descending=False, stable=False: [
            np.flip(each, axis) if descending else each for each in oarlock.argsort(x, axis)
        ],
    ),
}
