"""Arrays as torch's tensors and back, and its errors as the suite knows them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from oarlock_conformance.adapters._arrays import (
    as_bfloat16,
    is_bfloat16,
    once_each,
    show_changes,
    view_of,
)
from oarlock_conformance.adapters._errors import DeviceError, memory_errors

DEVICE_ERROR = re.compile(r"\b(CUDA|HIP|XPU|MPS) (driver )?error")
NO_KERNEL = re.compile(r"not implemented for '\w+'")

ToTensor = Callable[[Any], Any]


@contextmanager
def call() -> Iterator[ToTensor]:
    """Gives the function that makes this call's tensors, and translates its errors."""
    copies: list[tuple[Any, Any]] = []
    try:
        with memory_errors():
            yield once_each(lambda array: _tensor(array, copies))
            for array, copy in copies:
                show_changes(array, array_of(copy))
    except RuntimeError as error:
        if type(error).__name__ == "AcceleratorError" or DEVICE_ERROR.search(str(error)):
            raise DeviceError(str(error)) from None
        if NO_KERNEL.search(str(error)):
            raise NotImplementedError(str(error)) from None
        raise


def _tensor(array: Any, copies: list[tuple[Any, Any]]) -> Any:
    """With the array's strides, which are set on the device since a transfer can lose them."""
    if array.flags.c_contiguous:
        return _copy(array, copies).view(array.shape)
    buffer, strides, offset = view_of(array)
    if offset:
        raise NotImplementedError("torch has no negative strides")
    return _copy(buffer, copies).as_strided(array.shape, strides)


def _copy(array: Any, copies: list[tuple[Any, Any]]) -> Any:
    flat = array.reshape(-1)
    # NumPy calls an array of one item or none contiguous, whatever its stride.
    items = flat.copy() if flat.size < 2 else flat
    if is_bfloat16(array):
        on_host = torch.from_numpy(items.view(np.int16)).view(torch.bfloat16)
    else:
        on_host = torch.from_numpy(items)
    try:
        tensor = on_host.to(torch.get_default_device(), copy=True)
    except TypeError:
        raise NotImplementedError(f"the device has no {array.dtype} tensors") from None
    copies.append((flat, tensor))
    return tensor


def array_of(tensor: Any) -> Any:
    on_host = tensor.contiguous().cpu()
    if on_host.dtype == torch.bfloat16:
        return as_bfloat16(on_host.view(torch.int16).numpy())
    return on_host.numpy()
