"""Makes room for a result, and walks it."""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from oarlock_reference.spec.arguments import Tensor, fits
from oarlock_reference.spec.rules import OUT_VALID, RESULT_FITS

MAX_RANK = 32 if np.__version__.startswith("1.") else 64
# Python loops would spend minutes on a larger result, so the reference declines it.
_limit = ContextVar("element_limit", default=2**25)


@contextmanager
def element_limit(count: int) -> Iterator[None]:
    """Inside it, a result of more elements raises NotImplementedError."""
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)


def new_result(
    op: str, shape: Sequence[int], dtype: DTypeLike, out: Any, inputs: Sequence[Any]
) -> Tensor:
    """The array to fill: `out`, if it is given and fit for use."""
    dtype = np.dtype(dtype)
    size_in_bytes = math.prod(size or 1 for size in shape) * dtype.itemsize
    if not fits(size_in_bytes, 64) or len(shape) > MAX_RANK:
        raise RESULT_FITS.broken(f"no array can have shape {tuple(shape)} and dtype {dtype}", op)
    if out is None:
        out = np.zeros(shape, dtype)
    elif not isinstance(out, np.ndarray):
        raise OUT_VALID.broken("out is not an ndarray", op)
    elif out.shape != tuple(shape) or out.dtype != dtype:
        raise OUT_VALID.broken(f"out must have shape {tuple(shape)} and dtype {dtype}", op)
    elif not (out.flags.writeable and out.flags.c_contiguous):
        raise OUT_VALID.broken("out must be writable and C-contiguous", op)
    elif any(np.shares_memory(out, tensor) for tensor in inputs):
        raise OUT_VALID.broken("out overlaps an input", op)
    if out.size > _limit.get():
        raise NotImplementedError(f"the reference computes at most {_limit.get()} elements")
    result: Tensor = out
    return result


def indices(shape: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Every index of a tensor, in C order."""
    return itertools.product(*map(range, shape)) if all(shape) else iter(())


def repeated_indices(own_shape: Sequence[int], shape: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """For each index of `shape`, the item that lies there when a tensor is repeated to fill it.

    The shapes are aligned from the right. A broadcast is the repeat of a size of 1.
    """
    if not all(shape):
        return iter(())
    new_axes = len(shape) - len(own_shape)
    places = [[i % own for i in range(size)] for own, size in zip(own_shape, shape[new_axes:])]
    copies = (itertools.product(*places) for _ in indices(shape[:new_axes]))
    return itertools.chain.from_iterable(copies)
