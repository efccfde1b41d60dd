"""Reads arguments, and refuses those of the wrong form."""

import operator
from collections.abc import Iterator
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


def numbers_in(tensor: Tensor) -> list[Any]:
    """As Python's ints or floats, which are wider. bfloat16's own `tolist` ignores byte order."""
    numbers: list[Any] = tensor.astype(dtype_of(tensor)).ravel().tolist()
    return numbers


def as_tensor(op: str, name: str, value: Any) -> Tensor:
    try:
        tensor = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise ARGUMENT_FORM.broken(f"{name} cannot be read as an array: {error}", op) from error
    if tensor.dtype.hasobject:
        raise ARGUMENT_FORM.broken(f"{name} holds Python objects", op)
    leaves = list(_leaves_of(op, name, value))
    if any(map(has_masked_item, leaves)):
        raise ARGUMENT_FORM.broken(f"{name} has masked items", op)
    if isinstance(value, list | tuple) and tensor.dtype.kind in "fc":
        return _with_exact_integers(op, name, tensor, [np.asarray(leaf) for leaf in leaves])
    return tensor


def has_masked_item(value: Any) -> bool:
    return isinstance(value, np.ma.MaskedArray) and any(np.ma.getmaskarray(value).tobytes())


def _leaves_of(op: str, name: str, value: Any) -> Iterator[Any]:
    """The numbers and arrays in nested lists."""
    if is_lod_tensor(value):
        raise ARGUMENT_FORM.broken(f"{name} is a LoDTensor, not a plain tensor", op)
    if isinstance(value, list | tuple):
        for entry in value:
            yield from _leaves_of(op, name, entry)
    else:
        yield value


def is_lod_tensor(value: Any) -> bool:
    match value:
        case tuple((np.ndarray(), [list() | tuple() | np.ndarray(), *_])):
            return True
    return isinstance(value, tuple) and hasattr(value, "lod")


def _with_exact_integers(op: str, name: str, tensor: Tensor, leaves: list[Tensor]) -> Tensor:
    """NumPy makes floats of uint64 beside int64, and rounds any integer beside a float."""
    integers = [int(item) for leaf in leaves if leaf.dtype.kind in "biu" for item in leaf.flat]
    if integers and len(integers) == tensor.size:
        if min(integers) < 0 and not fits(max(integers), 64):
            raise ARGUMENT_FORM.broken(f"{name} fits neither int64 nor uint64", op)
        return np.array(integers, np.int64 if min(integers) < 0 else np.uint64).reshape(
            tensor.shape
        )
    if any(float(integer) != integer for integer in integers):
        raise ARGUMENT_FORM.broken(f"{name} holds floats, and an integer that no float equals", op)
    return tensor


def as_indices(op: str, name: str, value: Any) -> Tensor:
    """Like `as_tensor`, but an empty list is int64 where NumPy would say float64."""
    tensor = as_tensor(op, name, value)
    if isinstance(value, list | tuple | range) and tensor.size == 0:
        return tensor.astype(np.int64)
    return tensor


def as_list(op: str, name: str, value: Any) -> list[Any]:
    if not isinstance(value, list | tuple) or hasattr(value, "lod"):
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


def as_flag(op: str, name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ARGUMENT_FORM.broken(f"{name} is {value!r}, not a bool", op)
    return bool(value)


def as_integers(op: str, name: str, value: Any) -> list[int]:
    if not isinstance(value, list | tuple | range) or hasattr(value, "lod"):
        value = as_tensor(op, name, value)
        if value.ndim != 1 or value.dtype.kind not in "iu":
            raise ARGUMENT_FORM.broken(f"{name} is not a sequence of integers", op)
    return [as_integer(op, f"{name}[{i}]", entry) for i, entry in enumerate(value)]


def listed(value: Any) -> Any:
    """Where Paddle's own function takes one integer in place of a list of them."""
    return [value] if isinstance(value, int | np.integer) else value


def as_sizes(op: str, name: str, value: Any, rule: Rule = ARGUMENT_FORM) -> list[int]:
    """Sizes, bounds or axes: one integer array, or a sequence of integers and one-item arrays."""
    if isinstance(value, list) and all(type(entry) is int and fits(entry, 64) for entry in value):
        return list(value)  # naming each of millions would take seconds
    if not isinstance(value, list | tuple | range) or hasattr(value, "lod"):
        is_tensor = isinstance(value, tuple | np.ma.MaskedArray)
        value = as_tensor(op, name, value) if is_tensor else np.asarray(value)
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
