"""The ways that a tensor's items can lie in memory."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Tensor = NDArray[Any]

MARKER = 0x5A  # in every byte: as an index it is far out of range, and as a float far from any item
MARGIN = 64  # items, which is a whole number of cache lines and more than any vector


class Buffer(np.ndarray):
    """Memory that is larger than the views into it. What they do not cover holds the marker."""


def new_buffer(size: int, dtype: Any) -> Buffer:
    buffer = Buffer([size + MARGIN], dtype)
    buffer.view(np.uint8)[...] = 1 if buffer.dtype == bool else MARKER
    return buffer


def placed_in(buffer: Buffer, offset: int, tensor: Tensor, step: int = 1) -> Tensor:
    if not tensor.size:  # it lies nowhere, and its other sizes may be too large for strides
        return tensor
    strides = [
        step * tensor.itemsize * math.prod(tensor.shape[axis + 1 :]) for axis in range(tensor.ndim)
    ]
    return _placed(
        tensor, np.ndarray(tensor.shape, tensor.dtype, buffer, offset * tensor.itemsize, strides)
    )


def buffer_of(array: Tensor) -> Buffer | None:
    return array.base if isinstance(array.base, Buffer) else None


def offset_of(array: Tensor, buffer: Buffer) -> int:
    """In bytes."""
    return array.ctypes.data - buffer.ctypes.data


def as_prefix(tensor: Tensor) -> Tensor:
    return placed_in(new_buffer(2 * tensor.size, tensor.dtype), 0, tensor)


def as_offset(tensor: Tensor) -> Tensor:
    return placed_in(new_buffer(MARGIN + tensor.size, tensor.dtype), MARGIN, tensor)


def as_item_aligned(tensor: Tensor) -> Tensor:
    return placed_in(new_buffer(1 + tensor.size, tensor.dtype), 1, tensor)


def as_spaced(tensor: Tensor) -> Tensor:
    return placed_in(new_buffer(MARGIN + 3 * tensor.size, tensor.dtype), MARGIN, tensor, step=3)


def _placed(tensor: Tensor, view: Tensor) -> Tensor:
    view[...] = tensor
    return view


def as_strided(tensor: Tensor) -> Tensor:
    """Every other item of a buffer, from its second. The gaps hold ones, which mislead."""
    buffer = np.ones(2 * tensor.size, tensor.dtype)
    return _placed(tensor, buffer[1::2].reshape(tensor.shape))


def as_reversed(tensor: Tensor) -> Tensor:
    return _placed(tensor, np.empty(tensor.size, tensor.dtype)[::-1].reshape(tensor.shape))


def as_channels_last(tensor: Tensor) -> Tensor:
    if tensor.ndim < 2:
        return tensor
    return np.moveaxis(np.moveaxis(tensor, 1, -1).copy(), -1, 1)


def as_broadcast(tensor: Tensor) -> Tensor:
    """A read-only view with a stride of 0 on each axis along which nothing changes."""
    compact = tensor
    for axis in range(tensor.ndim if tensor.size else 0):
        first = compact.take([0], axis)
        if np.broadcast_to(first, compact.shape).tobytes() == compact.tobytes():
            compact = first
    return np.broadcast_to(compact, tensor.shape)


def as_unaligned(tensor: Tensor) -> Tensor:
    buffer = np.empty(tensor.nbytes + 1, np.uint8)
    return _placed(tensor, np.ndarray(tensor.shape, tensor.dtype, buffer.data, offset=1))


def as_transposed(tensor: Tensor) -> Tensor:
    return tensor.copy(order="F")


def as_swapped(tensor: Tensor) -> Tensor:
    return tensor.astype(tensor.dtype.newbyteorder())


LAYOUTS: dict[str, Callable[[Tensor], Tensor]] = {
    "contiguous": lambda tensor: tensor,
    "strided": as_strided,
    "transposed": as_transposed,
    "channels-last": as_channels_last,
    "reversed": as_reversed,
    "broadcast": as_broadcast,
    "prefix": as_prefix,
    "offset": as_offset,
    "item-aligned": as_item_aligned,
    "spaced": as_spaced,
    "unaligned": as_unaligned,
    "swapped": as_swapped,
}
VIEWS = ("prefix", "offset", "item-aligned", "spaced")  # those that have a Buffer
