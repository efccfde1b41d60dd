"""torch's nearest functions. `torch:cuda` runs them on that device."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from oarlock_conformance.adapters.sizes import as_ints, as_subscript, is_count, require_default
from oarlock_conformance.adapters.torch import calls
from oarlock_conformance.adapters.torch.calls import ToTensor, on_torch

__version__ = torch.__version__
REFUSALS = (ValueError, RuntimeError, TypeError, IndexError)
TAKES_LOD = False
use_device = calls.use_device


@on_torch
def expand_v2(tensor: ToTensor, x: Any, shape: Any) -> Any:
    if isinstance(shape, np.ndarray):
        sizes = tensor(shape).tolist()  # torch takes sizes only from the host
    else:
        sizes = [tensor(size) if isinstance(size, np.ndarray) else size for size in shape]
    return tensor(x).expand(sizes)


@on_torch
def concat(tensor: ToTensor, xs: Any, axis: int = 0) -> Any:
    return torch.cat([tensor(x) for x in xs], axis)


@on_torch
def expand_v2_grad(tensor: ToTensor, x: Any, out_grad: Any) -> Any:
    leaf = _leaf(tensor(x))
    return torch.autograd.grad(leaf.expand(out_grad.shape), leaf, tensor(out_grad))[0]


@on_torch
def concat_grad(tensor: ToTensor, xs: Any, out_grad: Any, axis: int = 0, no_grad: Any = ()) -> Any:
    wanted = [position for position in range(len(xs)) if position not in no_grad]
    if no_grad and not (wanted and set(no_grad) <= set(range(len(xs)))):
        raise NotImplementedError("autograd needs no_grad to name some of the inputs, and not all")
    leaves = {position: _leaf(tensor(xs[position])) for position in wanted}
    joined = torch.cat([leaves.get(position, tensor(x)) for position, x in enumerate(xs)], axis)
    grads = dict(zip(leaves, torch.autograd.grad(joined, [*leaves.values()], tensor(out_grad))))
    return [grads.get(position) for position in range(len(xs))]


@on_torch
def reshape(tensor: ToTensor, x: Any, shape: Any) -> Any:
    return tensor(x).reshape(as_ints(shape))


@on_torch
def flatten(tensor: ToTensor, x: Any, start_axis: int = 0, stop_axis: int = -1) -> Any:
    return tensor(x).flatten(start_axis, stop_axis)


@on_torch
def squeeze(tensor: ToTensor, x: Any, axes: Any = ()) -> Any:
    named = [dims] if (dims := as_ints(axes)) else []
    return tensor(x).squeeze(*named)


@on_torch
def unsqueeze(tensor: ToTensor, x: Any, axes: Any) -> Any:
    dims = as_ints(axes)
    require_default(list_of_axes=len(dims) != 1)
    return tensor(x).unsqueeze(*dims)


@on_torch
def transpose(tensor: ToTensor, x: Any, perm: Any) -> Any:
    return tensor(x).permute(as_ints(perm))


@on_torch
def slice(
    tensor: ToTensor, x: Any, axes: Any, starts: Any, ends: Any, decrease_axis: Any = ()
) -> Any:
    require_default(decrease_axis=len(decrease_axis) > 0)
    return tensor(x)[as_subscript(x.ndim, axes, starts, ends)]


@on_torch
def strided_slice(tensor: ToTensor, x: Any, axes: Any, starts: Any, ends: Any, strides: Any) -> Any:
    require_default(negative_step=min(as_ints(strides), default=1) < 0)
    return tensor(x)[as_subscript(x.ndim, axes, starts, ends, strides)]


@on_torch
def set_value(
    tensor: ToTensor,
    x: Any,
    value: Any,
    axes: Any,
    starts: Any,
    ends: Any,
    steps: Any,
    decrease_axes: Any = (),
    none_axes: Any = (),
) -> Any:
    require_default(decrease_axes=len(decrease_axes) > 0, none_axes=len(none_axes) > 0)
    require_default(negative_step=min(as_ints(steps), default=1) < 0)
    result = tensor(x).clone()
    result[as_subscript(x.ndim, axes, starts, ends, steps)] = tensor(value)
    return result


@on_torch
def stack(tensor: ToTensor, xs: Any, axis: int = 0) -> Any:
    return torch.stack([tensor(x) for x in xs], axis)


@on_torch
def split(tensor: ToTensor, x: Any, num_or_sections: Any, axis: int = 0) -> Any:
    if is_count(num_or_sections):
        return tensor(x).tensor_split(*as_ints([num_or_sections]), axis)
    return tensor(x).split_with_sizes(as_ints(num_or_sections), axis)


@on_torch
def tile(tensor: ToTensor, x: Any, repeat_times: Any) -> Any:
    return tensor(x).tile(as_ints(repeat_times))


@on_torch
def roll(tensor: ToTensor, x: Any, shifts: Any, axis: Any = ()) -> Any:
    return tensor(x).roll(as_ints(shifts), as_ints(axis))


@on_torch
def index_select(tensor: ToTensor, x: Any, index: Any, axis: int = 0) -> Any:
    return tensor(x).index_select(axis, tensor(index))


@on_torch
def embedding(tensor: ToTensor, ids: Any, weight: Any, padding_idx: int = -1) -> Any:
    require_default(padding_row_of_zeros=padding_idx != -1)
    return torch.embedding(tensor(weight), tensor(ids))


def _leaf(tensor: Any) -> Any:
    """An alias, since autograd would add up the pieces of a tensor given twice."""
    if not (tensor.is_floating_point() or tensor.is_complex()):
        raise NotImplementedError("torch has gradients only of floats")
    return tensor.detach().requires_grad_()
