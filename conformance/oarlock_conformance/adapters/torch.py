"""torch's nearest functions. `torch:cuda` runs them on that device."""

from typing import Any

import numpy as np
import torch

__version__ = torch.__version__
REFUSALS = (ValueError, RuntimeError, TypeError, IndexError)


def use_device(name: str) -> None:
    torch.empty(0, device=name)  # a missing device stops the run, and does not refuse each case
    torch.set_default_device(name)


def expand_v2(x: Any, shape: Any) -> Any:
    if isinstance(shape, np.ndarray):
        sizes = shape.tolist()  # torch takes sizes only from the host
    else:
        sizes = [_tensor(size) if isinstance(size, np.ndarray) else size for size in shape]
    return _array(_tensor(x).expand(sizes))


def concat(xs: Any, axis: int = 0) -> Any:
    return _array(torch.cat([_tensor(x) for x in xs], axis))


def expand_v2_grad(x: Any, out_grad: Any) -> Any:
    leaf = _tensor(x).requires_grad_()
    return _array(torch.autograd.grad(leaf.expand(out_grad.shape), leaf, _tensor(out_grad))[0])


def concat_grad(xs: Any, out_grad: Any, axis: int = 0) -> Any:
    leaves = [_tensor(x).requires_grad_() for x in xs]
    grads = torch.autograd.grad(torch.cat(leaves, axis), leaves, _tensor(out_grad))
    return [_array(grad) for grad in grads]


def _tensor(array: Any) -> Any:
    """With the array's strides, where torch can hold them."""
    if any(stride < 0 for stride in array.strides):
        array = array.copy()
    return torch.as_tensor(array)


def _array(tensor: Any) -> Any:
    return tensor.contiguous().cpu().numpy()
