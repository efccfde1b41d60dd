from functools import partial

import numpy as np

import oarlock
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes

ROWS = np.zeros((2, 2), np.float32)


def spread(x: Tensor, index: Tensor, axis: int) -> Tensor:
    """As NumPy broadcasts an index."""
    return np.broadcast_to(
        index,
        [
            own if at == axis % x.ndim else size
            for at, (own, size) in enumerate(zip(index.shape, x.shape))
        ],
    )


NOTES = Notes(
    bounded=["axis"],
    races={"index": lambda index: oarlock.take_along_axis(ROWS, index.reshape(2, -1), 1)},
    misreadings={
        "broadcasts the index": lambda x, index, axis: oarlock.take_along_axis(
            x, spread(x, index, axis), axis
        ),
        "takes the last axis": lambda x, index, axis: oarlock.take_along_axis(x, index, -1),
        "wraps negative indices": partial(oarlock.take_along_axis, profile="paddle-3.3"),
    },
)
