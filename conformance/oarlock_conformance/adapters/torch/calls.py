"""Arrays as torch's tensors and back, and its errors as the suite knows them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import wraps
from typing import Any

import numpy as np
import torch

from oarlock_conformance.adapters.arrays import (
    copied,
    once_each,
    owns_its_memory,
    show_changes,
    view_of,
)
from oarlock_conformance.adapters.errors import DeviceError, memory_errors, opening
from oarlock_conformance.adapters.torch.device import Watch, require_alive
from oarlock_conformance.worker.wire import NARROW_FLOATS, dtype_named

DEVICE_ERROR = re.compile(r"\b(CUDA|HIP|XPU|MPS) (driver )?error")
NO_KERNEL = re.compile(r"not implemented for '\w+'|Required aspect \w+ is not supported")

ToTensor = Callable[[Any], Any]
_device = torch.device("cpu")


def use_device(name: str) -> None:
    global _device
    with opening(name):
        _device = torch.device(name)
        torch.ones(1).to(_device).cpu()


def device() -> Any:
    return _device


def leaf_of(tensor: Any) -> Any:
    """An alias, since autograd would add up the pieces of a tensor given twice."""
    if not (tensor.is_floating_point() or tensor.is_complex()):
        raise NotImplementedError("torch has gradients only of floats")
    return tensor.detach().requires_grad_()


def on_torch(compute: Callable[..., Any]) -> Callable[..., Any]:
    """For a function that returns tensors, and takes first the one that makes them of arrays."""

    @wraps(compute, assigned=["__name__"])
    def call(**arguments: Any) -> Any:
        try:
            with memory_errors():
                return call_with_tensors(compute, arguments, _watched)
        except Exception as error:
            if _device.type != "cpu":
                require_alive(_device, error)
            if _is_device_error(error):
                raise DeviceError(str(error)) from None
            if isinstance(error, RuntimeError) and NO_KERNEL.search(str(error)):
                raise NotImplementedError(str(error)) from None
            raise

    del call.__wrapped__  # its signature is not that of `compute`
    return call


def _is_device_error(error: Exception) -> bool:
    return type(error).__name__ == "AcceleratorError" or bool(DEVICE_ERROR.search(str(error)))


@contextmanager
def _watched() -> Iterator[None]:
    """On a device, whatever a call gives or raises counts only if the device's kernels did it."""
    if _device.type == "cpu":
        yield
        return
    try:
        with Watch(_device) as watch:
            yield
    except Exception as error:
        if not (
            isinstance(error, (NotImplementedError, RecursionError)) or _is_device_error(error)
        ):
            watch.require_own_error(error)
        raise
    watch.require_own_result()


def call_with_tensors(
    compute: Callable[..., Any], arguments: dict[str, Any], watched: Callable[[], Any] = nullcontext
) -> Any:
    copies: list[tuple[Any, Any]] = []
    copy_of = once_each(lambda array: _copy(np.asarray(array), copies))
    tensor = once_each(lambda array: _tensor(array, copy_of))
    with watched():
        results = _each(torch.Tensor.contiguous, compute(tensor, **arguments))
    try:
        for array, copy in copies:
            show_changes(array, _array_of(copy))
        return _each(lambda result: copied(_array_of, result), results)
    except Exception as error:  # the operator has returned, so this is no refusal
        if _is_device_error(error):
            raise
        raise OSError(f"the result cannot be read: {error}") from None


def _each(convert: Callable[[Any], Any], result: Any) -> Any:
    if isinstance(result, (list, tuple)):
        return [None if piece is None else convert(piece) for piece in result]
    return convert(result)


def _tensor(array: Any, copy_of: ToTensor) -> Any:
    """Its strides and its offset are set on the device, since a transfer can lose them."""
    if owns_its_memory(array):
        return copy_of(array).view(array.shape)
    buffer, strides, offset = view_of(array)
    if any(stride < 0 for stride, size in zip(strides, array.shape) if size > 1):
        raise NotImplementedError("torch has no negative strides")
    return copy_of(buffer).as_strided(array.shape, strides, offset)


def _copy(array: Any, copies: list[tuple[Any, Any]]) -> Any:
    flat = array.reshape(-1)
    # NumPy calls an array of one item or none contiguous, whatever its stride.
    items = flat.copy() if flat.size < 2 else flat
    if (name := array.dtype.name) in NARROW_FLOATS:
        on_host = torch.from_numpy(items.view(f"i{items.itemsize}")).view(getattr(torch, name))
    else:
        on_host = torch.from_numpy(items)
    try:
        tensor = on_host.to(_device, copy=True)
    except TypeError:
        raise NotImplementedError(f"the device has no {array.dtype} tensors") from None
    copies.append((flat, tensor))
    return tensor


def _array_of(tensor: Any) -> Any:
    on_host = tensor.cpu()
    if (name := str(on_host.dtype).removeprefix("torch.")) in NARROW_FLOATS:
        bits = on_host.view(torch.int16 if name == "bfloat16" else torch.int8)
        return bits.numpy().view(dtype_named(name))
    return on_host.numpy()
