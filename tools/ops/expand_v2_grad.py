import numpy as np

from oarlock import expand_v2_grad
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes


def summed_in_own_dtype(x: Tensor, out_grad: Tensor) -> Tensor:
    result = expand_v2_grad(x, out_grad)
    if result.size == 1 and out_grad.size:
        result[...] = np.add.accumulate(out_grad.ravel(), dtype=result.dtype)[-1]
    return result


def left_aligned(x: Tensor, out_grad: Tensor) -> Tensor:
    padded = x.reshape(x.shape + (1,) * (out_grad.ndim - x.ndim))
    return expand_v2_grad(padded, out_grad).reshape(x.shape)


NOTES = Notes(
    unread=["x"],
    misreadings={"sums in its own dtype": summed_in_own_dtype, "sums from the left": left_aligned},
    equivalent={
        "The two differ by the modulus.": ["_narrowed: total + half -> total - half"],
        "Every sum of bfloat16 values is a multiple of 2^-133.": ["_narrowed: -133 -> -134"],
    },
)
