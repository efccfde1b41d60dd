"""How an array lies in memory, so that a framework gets it as it is or not at all."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from oarlock_conformance.worker.layouts import buffer_of, offset_of


class View(NamedTuple):
    """An array as a flat buffer, with its strides and its first item's offset counted in items."""

    buffer: Any
    strides: list[int]
    offset: int


def view_of(array: Any) -> View:
    """The buffer shares the array's memory, with whatever lies in its gaps."""
    strides = [stride // array.itemsize for stride in array.strides]
    if (whole := buffer_of(array)) is not None:
        return View(whole, strides, offset_of(array, whole) // array.itemsize)
    spans = [(size - 1) * stride for size, stride in zip(array.shape, strides)]
    lowest = array[tuple(slice(-1, None) if span < 0 else slice(1) for span in spans)]
    length = sum(map(abs, spans)) + 1
    buffer = np.lib.stride_tricks.as_strided(
        lowest.view(f"V{array.itemsize}"), [length], [array.itemsize]
    )
    return View(buffer.view(array.dtype), strides, -sum(span for span in spans if span < 0))


def owns_its_memory(array: Any) -> bool:
    return bool(array.flags.c_contiguous) and buffer_of(array) is None


def require_contiguous(array: Any, reader: str) -> Any:
    """A contiguous copy would pass a layout case that the framework never saw."""
    if not array.flags.c_contiguous:
        raise NotImplementedError(f"{reader} takes only contiguous tensors")
    return array


def require_dense(array: Any, reader: str) -> Any:
    """For a framework that gets a copy, and so would never see where a view lies."""
    if not owns_its_memory(require_contiguous(array, reader)):
        raise NotImplementedError(f"{reader} takes no view into a larger buffer")
    return array


class Copied(np.ndarray):
    """A framework's result, which a later call must leave as it is."""

    read_again: Callable[[], Any]


def copied(read: Callable[[Any], Any], tensor: Any) -> Any:
    array = read(tensor).view(Copied)
    array.read_again = lambda: read(tensor)
    return array


def is_bfloat16(array: Any) -> bool:
    return bool(array.dtype.name == "bfloat16")


def as_bits(array: Any) -> Any:
    """NumPy has no bfloat16 of its own, so frameworks exchange one as uint16."""
    return array.view(np.uint16) if is_bfloat16(array) else array


def as_bfloat16(bits: Any) -> Any:
    import ml_dtypes  # only a bfloat16 case needs it

    return bits.view(ml_dtypes.bfloat16)


def once_each(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Converts an object only once, so that one array passed twice is one tensor."""
    done: dict[int, tuple[Any, Any]] = {}

    def converted(value: Any) -> Any:
        if id(value) not in done:
            done[id(value)] = value, convert(value)  # held, so that its id is not reused
        return done[id(value)][1]

    return converted


def show_changes(array: Any, now: Any) -> None:
    """The framework had a copy: what it changed there must show in the argument."""
    if array.flags.writeable:
        array[...] = now
