"""The guards that every operator shares: the form of its arguments, and room for its result."""

import itertools
import math
import operator
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from oarlock_reference._rules import NotFoundError, Rule

Tensor = NDArray[Any]

KNOWN_TYPE = Rule("call.known_type", "guard", "`run_op` knows the operator.", NotFoundError)
SLOT_GIVEN = Rule(
    "call.slot_given", "guard", "`run_op` has every required slot and attribute.", NotFoundError
)
KNOWN_NAME = Rule("call.known_name", "guard", "`run_op` has no unknown slot or attribute.")
ARGUMENT_FORM = Rule(
    "call.argument_form",
    "guard",
    "A tensor is rectangular and holds no objects; an integer is no float or bool and fits "
    "64 bits; a LoD is levels of integers; a VarDesc is well formed.",
)
RESULT_FITS = Rule(
    "call.result_fits",
    "guard",
    "The result's size in bytes, taking a size of 0 as 1, fits 63 bits, and NumPy allows its rank.",
)
OUT_VALID = Rule(
    "call.out_valid",
    "guard",
    "`out` is a writable C-contiguous ndarray of the result's shape and dtype, and overlaps no "
    "input.",
)

# Python loops would spend minutes on a larger result, so the reference declines it.
MAX_ELEMENTS = ContextVar("MAX_ELEMENTS", default=2**25)
MAX_RANK = 32 if np.__version__.startswith("1.") else 64


def fits(value: int, bits: int) -> bool:
    return -(1 << bits - 1) <= value < 1 << bits - 1


def dtype_of(tensor: Tensor) -> np.dtype[Any]:
    """Rules about dtypes ignore byte order."""
    return tensor.dtype.newbyteorder("=")


def as_tensor(op: str, name: str, value: Any) -> Tensor:
    try:
        tensor = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise ARGUMENT_FORM.broken(f"{name} is not a tensor: {error}", op) from error
    if tensor.dtype.hasobject:
        raise ARGUMENT_FORM.broken(f"{name} holds Python objects", op)
    return tensor


def as_indices(op: str, name: str, value: Any) -> Tensor:
    """Like `as_tensor`, but an empty list is int64 where NumPy would say float64."""
    tensor = as_tensor(op, name, value)
    if isinstance(value, list | tuple | range) and tensor.size == 0:
        return tensor.astype(np.int64)
    return tensor


def as_list(op: str, name: str, value: Any) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise ARGUMENT_FORM.broken(f"{name} is {value!r}, not a list", op)
    return list(value)


def as_integer(op: str, name: str, value: Any) -> int:
    if isinstance(value, bool | np.bool_):
        raise ARGUMENT_FORM.broken(f"{name} is a bool, not an integer", op)
    try:
        integer = operator.index(value)
    except TypeError as error:
        raise ARGUMENT_FORM.broken(f"{name} is {value!r}, not an integer", op) from error
    if not fits(integer, 64):
        raise ARGUMENT_FORM.broken(f"{name} does not fit 64 bits", op)
    return integer


def as_integers(op: str, name: str, value: Any) -> list[int]:
    if not isinstance(value, list | tuple | range):
        value = as_tensor(op, name, value)
        if value.ndim != 1 or value.dtype.kind not in "iu":
            raise ARGUMENT_FORM.broken(f"{name} is not a sequence of integers", op)
    return [as_integer(op, f"{name}[{i}]", entry) for i, entry in enumerate(value)]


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
    if out.size > MAX_ELEMENTS.get():
        raise NotImplementedError(f"the reference computes at most {MAX_ELEMENTS.get()} elements")
    result: Tensor = out
    return result


def indices(shape: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Every index of a tensor, in C order."""
    return itertools.product(*map(range, shape)) if all(shape) else iter(())
