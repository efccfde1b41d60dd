"""torch's nearest functions. `torch:cuda` runs them on that device."""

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
from oarlock_conformance.adapters._errors import DeviceError, memory_errors, opening

__version__ = torch.__version__
REFUSALS = (ValueError, RuntimeError, TypeError, IndexError)
DEVICE_ERROR = re.compile(r"\b(CUDA|HIP|XPU|MPS) (driver )?error")
NO_KERNEL = re.compile(r"not implemented for '\w+'")

ToTensor = Callable[[Any], Any]


def use_device(name: str) -> None:
    with opening(name):
        torch.zeros(1, device=name).cpu()
    torch.set_default_device(name)


def expand_v2(x: Any, shape: Any) -> Any:
    with _call() as tensor:
        if isinstance(shape, np.ndarray):
            sizes = tensor(shape).tolist()  # torch takes sizes only from the host
        else:
            sizes = [tensor(size) if isinstance(size, np.ndarray) else size for size in shape]
        return _array(tensor(x).expand(sizes))


def concat(xs: Any, axis: int = 0) -> Any:
    with _call() as tensor:
        return _array(torch.cat([tensor(x) for x in xs], axis))


def expand_v2_grad(x: Any, out_grad: Any) -> Any:
    with _call() as tensor:
        leaf = _leaf(tensor(x))
        return _array(torch.autograd.grad(leaf.expand(out_grad.shape), leaf, tensor(out_grad))[0])


def concat_grad(xs: Any, out_grad: Any, axis: int = 0, no_grad: Any = ()) -> Any:
    wanted = [position for position in range(len(xs)) if position not in no_grad]
    if no_grad and not (wanted and set(no_grad) <= set(range(len(xs)))):
        raise NotImplementedError("autograd needs no_grad to name some of the inputs, and not all")
    with _call() as tensor:
        leaves = {position: _leaf(tensor(xs[position])) for position in wanted}
        joined = torch.cat([leaves.get(position, tensor(x)) for position, x in enumerate(xs)], axis)
        grads = dict(zip(leaves, torch.autograd.grad(joined, [*leaves.values()], tensor(out_grad))))
        return [_array(grads[i]) if i in grads else None for i in range(len(xs))]


@contextmanager
def _call() -> Iterator[ToTensor]:
    """Gives the function that makes this call's tensors, and translates its errors."""
    copies: list[tuple[Any, Any]] = []
    try:
        with memory_errors():
            yield once_each(lambda array: _tensor(array, copies))
            for array, copy in copies:
                show_changes(array, _array(copy))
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


def _leaf(tensor: Any) -> Any:
    """An alias, since autograd would add up the pieces of a tensor given twice."""
    if not (tensor.is_floating_point() or tensor.is_complex()):
        raise NotImplementedError("torch has gradients only of floats")
    return tensor.detach().requires_grad_()


def _array(tensor: Any) -> Any:
    on_host = tensor.contiguous().cpu()
    if on_host.dtype == torch.bfloat16:
        return as_bfloat16(on_host.view(torch.int16).numpy())
    return on_host.numpy()
