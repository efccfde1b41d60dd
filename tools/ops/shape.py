import numpy as np

from oarlock import shape
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes, refusing


def in_memory_order(x: Tensor) -> Tensor:
    return shape(x if x.flags.c_contiguous else x.transpose(np.argsort(x.strides)[::-1]))


NOTES = Notes(
    equivalent={
        "The result follows from the shape alone.": ["caches results by its first shape"],
    },
    bounded=["first axis of the result"],
    unread=["x"],
    misreadings={
        "gives int64, as ONNX does": lambda x: shape(x).astype("int64"),
        "gives sizes in memory order": in_memory_order,
        "takes a scalar for a vector": lambda x: shape(np.atleast_1d(x)),
        "drops sizes of 1": lambda x: shape(x.squeeze()),
        "gives zeros for empty input": lambda x: shape(x) * (x.size > 0),
        "sizes through int16": lambda x: shape(x).astype("int16").astype("int32"),
        "sizes through float32": lambda x: shape(x).astype("float32").astype("int32"),
        "cuts a size to 32 bits": lambda x: np.array(x.shape, "int64").astype("int32"),
        "refuses rank 6": refusing(shape, lambda x: x.ndim > 5),
        "refuses empty input": refusing(shape, lambda x: x.size == 0),
    },
    beyond_the_tables={
        "The result has one item for each axis, and no Paddle release has more than nine.": [
            f"no tail after vectors of {width}" for width in (16, 32, 64, 256, 1024)
        ]
    },
)
