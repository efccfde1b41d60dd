"""Makes room for a result, and walks it."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from oarlock_reference.spec.arguments import Tensor, fits, has_masked_item
from oarlock_reference.spec.rules import OUT_VALID, RESULT_FITS
from oarlock_reference.spec.work import spend

MAX_RANK = 32 if np.__version__.startswith("1.") else 64


def check_rank(op: str, rank: int) -> None:
    if rank > MAX_RANK:
        raise RESULT_FITS.broken(f"no array can have rank {rank}", op)


def new_result(
    op: str, shape: Sequence[int], dtype: DTypeLike, out: Any, inputs: Sequence[Any]
) -> Tensor:
    """The array to fill: `out`, if it is given and fit for use."""
    dtype = np.dtype(dtype)
    check_rank(op, len(shape))
    if not fits(math.prod(size or 1 for size in shape) * dtype.itemsize, 64):
        raise RESULT_FITS.broken(f"no array can have shape {tuple(shape)} and dtype {dtype}", op)
    if out is not None:
        _check_out(op, out, tuple(shape), dtype, inputs)
    spend(math.prod(shape))
    result: Tensor = np.zeros(shape, dtype) if out is None else out
    return result


def _check_out(
    op: str, out: Any, shape: tuple[int, ...], dtype: np.dtype[Any], inputs: Sequence[Any]
) -> None:
    if not isinstance(out, np.ndarray):
        raise OUT_VALID.broken("out is not an ndarray", op)
    if out.shape != shape or out.dtype != dtype:
        raise OUT_VALID.broken(f"out must have shape {shape} and dtype {dtype}", op)
    if not (out.flags.writeable and out.flags.c_contiguous) or has_masked_item(out):
        raise OUT_VALID.broken("out must be writable and C-contiguous, and mask nothing", op)
    if any(np.shares_memory(out, tensor) for tensor in inputs):
        raise OUT_VALID.broken("out overlaps an input", op)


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
