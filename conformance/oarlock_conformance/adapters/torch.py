"""torch's nearest functions. `torch:cuda` runs them on that device."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from oarlock_conformance.adapters._errors import opening
from oarlock_conformance.adapters._shapes import as_ints, as_subscript, is_count, require_default
from oarlock_conformance.adapters._torch import array_of, call

__version__ = torch.__version__
REFUSALS = (ValueError, RuntimeError, TypeError, IndexError)


def use_device(name: str) -> None:
    with opening(name):
        torch.zeros(1, device=name).cpu()
    torch.set_default_device(name)


def expand_v2(x: Any, shape: Any) -> Any:
    with call() as tensor:
        if isinstance(shape, np.ndarray):
            sizes = tensor(shape).tolist()  # torch takes sizes only from the host
        else:
            sizes = [tensor(size) if isinstance(size, np.ndarray) else size for size in shape]
        return array_of(tensor(x).expand(sizes))


def concat(xs: Any, axis: int = 0) -> Any:
    with call() as tensor:
        return array_of(torch.cat([tensor(x) for x in xs], axis))


def expand_v2_grad(x: Any, out_grad: Any) -> Any:
    with call() as tensor:
        leaf = _leaf(tensor(x))
        return array_of(torch.autograd.grad(leaf.expand(out_grad.shape), leaf, tensor(out_grad))[0])


def concat_grad(xs: Any, out_grad: Any, axis: int = 0, no_grad: Any = ()) -> Any:
    wanted = [position for position in range(len(xs)) if position not in no_grad]
    if no_grad and not (wanted and set(no_grad) <= set(range(len(xs)))):
        raise NotImplementedError("autograd needs no_grad to name some of the inputs, and not all")
    with call() as tensor:
        leaves = {position: _leaf(tensor(xs[position])) for position in wanted}
        joined = torch.cat([leaves.get(position, tensor(x)) for position, x in enumerate(xs)], axis)
        grads = dict(zip(leaves, torch.autograd.grad(joined, [*leaves.values()], tensor(out_grad))))
        return [array_of(grads[i]) if i in grads else None for i in range(len(xs))]


def reshape(x: Any, shape: Any) -> Any:
    with call() as tensor:
        return array_of(tensor(x).reshape(as_ints(shape)))


def flatten(x: Any, start_axis: int = 0, stop_axis: int = -1) -> Any:
    with call() as tensor:
        return array_of(tensor(x).flatten(start_axis, stop_axis))


def squeeze(x: Any, axes: Any = ()) -> Any:
    named = [dims] if (dims := as_ints(axes)) else []
    with call() as tensor:
        return array_of(tensor(x).squeeze(*named))


def unsqueeze(x: Any, axes: Any) -> Any:
    dims = as_ints(axes)
    require_default(list_of_axes=len(dims) != 1)
    with call() as tensor:
        return array_of(tensor(x).unsqueeze(*dims))


def transpose(x: Any, perm: Any) -> Any:
    with call() as tensor:
        return array_of(tensor(x).permute(as_ints(perm)))


def slice(x: Any, axes: Any, starts: Any, ends: Any, decrease_axis: Any = ()) -> Any:
    require_default(decrease_axis=len(decrease_axis) > 0)
    with call() as tensor:
        return array_of(tensor(x)[as_subscript(x.ndim, axes, starts, ends)])


def strided_slice(x: Any, axes: Any, starts: Any, ends: Any, strides: Any) -> Any:
    require_default(negative_step=min(as_ints(strides), default=1) < 0)
    with call() as tensor:
        return array_of(tensor(x)[as_subscript(x.ndim, axes, starts, ends, strides)])


def set_value(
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
    with call() as tensor:
        result = tensor(x).clone()
        result[as_subscript(x.ndim, axes, starts, ends, steps)] = tensor(value)
        return array_of(result)


def stack(xs: Any, axis: int = 0) -> Any:
    with call() as tensor:
        return array_of(torch.stack([tensor(x) for x in xs], axis))


def split(x: Any, num_or_sections: Any, axis: int = 0) -> Any:
    with call() as tensor:
        if is_count(num_or_sections):
            pieces = tensor(x).tensor_split(*as_ints([num_or_sections]), axis)
        else:
            pieces = tensor(x).split_with_sizes(as_ints(num_or_sections), axis)
        return [array_of(piece) for piece in pieces]


def tile(x: Any, repeat_times: Any) -> Any:
    with call() as tensor:
        return array_of(tensor(x).tile(as_ints(repeat_times)))


def roll(x: Any, shifts: Any, axis: Any = ()) -> Any:
    with call() as tensor:
        return array_of(tensor(x).roll(as_ints(shifts), as_ints(axis)))


def index_select(x: Any, index: Any, axis: int = 0) -> Any:
    with call() as tensor:
        return array_of(tensor(x).index_select(axis, tensor(index)))


def embedding(ids: Any, weight: Any, padding_idx: int = -1) -> Any:
    require_default(padding_row_of_zeros=padding_idx != -1)
    with call() as tensor:
        return array_of(torch.embedding(tensor(weight), tensor(ids)))


def _leaf(tensor: Any) -> Any:
    """An alias, since autograd would add up the pieces of a tensor given twice."""
    if not (tensor.is_floating_point() or tensor.is_complex()):
        raise NotImplementedError("torch has gradients only of floats")
    return tensor.detach().requires_grad_()
