"""Reads arguments, and refuses those of the wrong form."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oarlock_reference.spec.rules import ARGUMENT_FORM, Rule

Tensor = NDArray[Any]


def fits(value: int, bits: int) -> bool:
    return -(1 << bits - 1) <= value < 1 << bits - 1


def dtype_of(tensor: Tensor) -> np.dtype[Any]:
    """Rules about dtypes ignore byte order."""
    return tensor.dtype.newbyteorder("=")


def as_tensor(op: str, name: str, value: Any) -> Tensor:
    try:
        tensor = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise ARGUMENT_FORM.broken(f"{name} cannot be read as an array: {error}", op) from error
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
    if hasattr(value, "__array__"):  # a tensor's own __index__ may take a float or a bool
        tensor = as_tensor(op, name, value)
        if tensor.size != 1 or tensor.dtype.kind not in "iu":
            raise ARGUMENT_FORM.broken(f"{name} is {tensor!r}, not one integer", op)
        value = tensor.item()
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


def as_sizes(op: str, name: str, value: Any, rule: Rule = ARGUMENT_FORM) -> list[int]:
    """Sizes, bounds or axes: one integer array, or a sequence of integers and one-item arrays."""
    if not isinstance(value, list | tuple | range):
        value = np.asarray(value)
        if value.ndim != 1 or value.dtype.kind not in "iu":
            raise rule.broken(f"{name} is {value!r}, not a sequence of integers", op)
    return [_as_size(op, f"{name}[{i}]", entry, rule) for i, entry in enumerate(value)]


def _as_size(op: str, name: str, entry: Any, rule: Rule) -> int:
    if hasattr(entry, "__array__"):
        array = as_tensor(op, name, entry)
        if array.size != 1 or array.dtype.kind not in "iu":
            raise rule.broken(f"{name} is {array!r}, not one integer", op)
        entry = array.item()
    if isinstance(entry, bool) or not isinstance(entry, int):
        raise rule.broken(f"{name} is {entry!r}, not an integer", op)
    return as_integer(op, name, entry)
