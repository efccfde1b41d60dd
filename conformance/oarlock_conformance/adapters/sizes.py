"""Sizes in their three forms, and slices, as other frameworks take them."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock_conformance.adapters.arrays import owns_its_memory
from oarlock_conformance.worker.wire import dtype_named

MAX_OUTPUTS = 2**17  # of one node


def is_constant(shape: Any) -> bool:
    return isinstance(shape, list) and not any(isinstance(size, np.ndarray) for size in shape)


def as_one_array(shape: Any) -> Any:
    """For frameworks whose only form is one tensor."""
    if is_constant(shape):
        return np.array(shape, np.int64)
    if isinstance(shape, list):
        raise NotImplementedError("the operator takes no list of size tensors")
    return shape


def as_ints(sizes: Any) -> list[int]:
    """For frameworks that take sizes only from the host."""
    entries = [np.asarray(size) for size in sizes] if np.iterable(sizes) else None
    if entries is None or any(size.size != 1 or size.dtype.kind != "i" for size in entries):
        raise NotImplementedError("these sizes cannot be written as a list of integers")
    if isinstance(sizes, np.ndarray) and not (sizes.ndim == 1 and owns_its_memory(sizes)):
        raise NotImplementedError("the framework would never see this tensor of sizes")
    return [size.item() for size in entries]


def as_subscript(rank: int, axes: Any, starts: Any, ends: Any, steps: Any = None) -> Any:
    """What stands between the brackets of `x[...]`."""
    lists = [as_ints(each) for each in (axes, starts, ends, steps) if each is not None]
    by_axis = {axis + rank * (axis < 0): slice(*bounds) for axis, *bounds in zip(*lists)}
    if any(len(each) != len(by_axis) for each in lists) or not set(by_axis) <= set(range(rank)):
        raise NotImplementedError("these axes and bounds cannot be written as a subscript")
    return (*(by_axis.get(axis, slice(None)) for axis in range(rank)), ...)


def require_default(**arguments: bool) -> None:
    """Each keyword is an argument that the framework lacks, and says whether the call uses it."""
    for name, is_used in arguments.items():
        if is_used:
            raise NotImplementedError(f"the operator has no {name.replace('_', ' ')}")


def is_count(num_or_sections: Any) -> bool:
    return not isinstance(num_or_sections, list) and np.ndim(num_or_sections) == 0


def as_number(value: Any) -> Any:
    """For frameworks that take a number only from the host."""
    return value.item() if isinstance(value, np.ndarray) else value


def border_pairs(paddings: Any) -> list[list[int]]:
    widths = as_ints(paddings)
    require_default(odd_number_of_paddings=len(widths) % 2 == 1)
    return [widths[i : i + 2] for i in range(0, len(widths), 2)]


def as_scalars(numbers: list[Any], dtype: str) -> list[Any]:
    """For frameworks that take them as 0-d tensors, of the result's dtype."""
    given = [as_number(each) for each in numbers]
    with np.errstate(all="ignore"):
        scalars = [np.array(each).astype(dtype_named(dtype)) for each in given]
    if "float" not in dtype and [each.item() for each in scalars] != given:
        raise NotImplementedError(f"a tensor of {dtype} cannot hold these numbers")
    return scalars
