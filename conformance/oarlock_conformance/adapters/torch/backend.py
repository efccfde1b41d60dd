"""torch's nearest functions. `torch:cuda` runs them on that device."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from oarlock_conformance.adapters.arrays import require_dense
from oarlock_conformance.adapters.sizes import as_ints, as_subscript, is_count, require_default
from oarlock_conformance.adapters.torch import calls, values
from oarlock_conformance.adapters.torch.calls import ToTensor, leaf_of, on_torch
from oarlock_conformance.worker.load import RECORDS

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
    leaf = leaf_of(tensor(x))
    return torch.autograd.grad(leaf.expand(out_grad.shape), leaf, tensor(out_grad))[0]


@on_torch
def concat_grad(tensor: ToTensor, xs: Any, out_grad: Any, axis: int = 0, no_grad: Any = ()) -> Any:
    wanted = [position for position in range(len(xs)) if position not in no_grad]
    if no_grad and not (wanted and set(no_grad) <= set(range(len(xs)))):
        raise NotImplementedError("autograd needs no_grad to name some of the inputs, and not all")
    leaves = {position: leaf_of(tensor(xs[position])) for position in wanted}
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


@on_torch
def take_along_axis(tensor: ToTensor, x: Any, index: Any, axis: int) -> Any:
    return tensor(x).gather(axis, tensor(index))


@on_torch
def index_sample(tensor: ToTensor, x: Any, index: Any) -> Any:
    return tensor(x).gather(1, tensor(index))


@on_torch
def put_along_axis(
    tensor: ToTensor, x: Any, index: Any, value: Any, axis: int, reduce: str = "assign"
) -> Any:
    require_default(such_reduction=reduce not in ("assign", "add"))
    function = torch.scatter_add if reduce == "add" else torch.scatter
    return function(tensor(x), axis, tensor(index), tensor(value))


@on_torch
def scatter(tensor: ToTensor, x: Any, index: Any, updates: Any, overwrite: bool = True) -> Any:
    require_default(sum_of_updates=not overwrite)
    return tensor(x).index_copy(0, tensor(index), tensor(updates))


@on_torch
def index_put(tensor: ToTensor, x: Any, indices: Any, value: Any, accumulate: bool = False) -> Any:
    return tensor(x).index_put([tensor(index) for index in indices], tensor(value), accumulate)


@on_torch
def as_strided(tensor: ToTensor, x: Any, shape: Any, strides: Any, offset: int = 0) -> Any:
    require_default(negative_stride=min(as_ints(strides), default=1) < 0)
    return tensor(require_dense(x, "as_strided")).as_strided(
        as_ints(shape), as_ints(strides), offset
    )


@on_torch
def strided_copy(
    tensor: ToTensor, x: Any, value: Any, shape: Any, strides: Any, offset: int = 0
) -> Any:
    require_default(negative_stride=min(as_ints(strides), default=1) < 0)
    view = as_ints(shape), as_ints(strides), offset
    return tensor(require_dense(x, "as_strided_scatter")).as_strided_scatter(tensor(value), *view)


@on_torch
def fused_embedding_seq_pool(tensor: ToTensor, ids: Any, weight: Any, padding_idx: int = -1) -> Any:
    require_default(
        other_form_of_ids=not isinstance(ids, tuple) or ids[0].shape[1:] != (1,) or len(ids[1]) != 1
    )
    return torch.nn.functional.embedding_bag(
        tensor(ids[0])[:, 0],
        tensor(weight),
        tensor(np.array(ids[1][0], np.int64)),
        mode="sum",
        include_last_offset=True,
        padding_idx=None if padding_idx == -1 else padding_idx,
    )


@on_torch
def embedding_grad(
    tensor: ToTensor, ids: Any, weight: Any, out_grad: Any, padding_idx: int = -1
) -> Any:
    leaf = leaf_of(tensor(weight))
    return torch.autograd.grad(
        torch.embedding(leaf, tensor(ids), padding_idx), leaf, tensor(out_grad)
    )[0]


@on_torch
def index_select_grad(tensor: ToTensor, x: Any, index: Any, out_grad: Any, axis: int = 0) -> Any:
    leaf = leaf_of(tensor(x))
    return torch.autograd.grad(leaf.index_select(axis, tensor(index)), leaf, tensor(out_grad))[0]


@on_torch
def take_along_axis_grad(tensor: ToTensor, x: Any, index: Any, out_grad: Any, axis: int) -> Any:
    leaf = leaf_of(tensor(x))
    return torch.autograd.grad(leaf.gather(axis, tensor(index)), leaf, tensor(out_grad))[0]


@on_torch
def slice_grad(
    tensor: ToTensor,
    x: Any,
    out_grad: Any,
    axes: Any,
    starts: Any,
    ends: Any,
    decrease_axis: Any = (),
) -> Any:
    require_default(decrease_axis=len(decrease_axis) > 0)
    leaf = leaf_of(tensor(x))
    return torch.autograd.grad(
        leaf[as_subscript(x.ndim, axes, starts, ends)], leaf, tensor(out_grad)
    )[0]


@on_torch
def strided_slice_grad(
    tensor: ToTensor, x: Any, out_grad: Any, axes: Any, starts: Any, ends: Any, strides: Any
) -> Any:
    require_default(negative_step=min(as_ints(strides), default=1) < 0)
    leaf = leaf_of(tensor(x))
    return torch.autograd.grad(
        leaf[as_subscript(x.ndim, axes, starts, ends, strides)], leaf, tensor(out_grad)
    )[0]


@on_torch
def transpose_grad(tensor: ToTensor, x: Any, out_grad: Any, perm: Any) -> Any:
    leaf = leaf_of(tensor(x))
    return torch.autograd.grad(leaf.permute(as_ints(perm)), leaf, tensor(out_grad))[0]


@on_torch
def tile_grad(tensor: ToTensor, x: Any, out_grad: Any, repeat_times: Any) -> Any:
    leaf = leaf_of(tensor(x))
    return torch.autograd.grad(leaf.tile(as_ints(repeat_times)), leaf, tensor(out_grad))[0]


@on_torch
def roll_grad(tensor: ToTensor, x: Any, out_grad: Any, shifts: Any, axis: Any = ()) -> Any:
    leaf = leaf_of(tensor(x))
    return torch.autograd.grad(leaf.roll(as_ints(shifts), as_ints(axis)), leaf, tensor(out_grad))[0]


@on_torch
def reshape_grad(tensor: ToTensor, x: Any, out_grad: Any, shape: Any) -> Any:
    leaf = leaf_of(tensor(x))
    return torch.autograd.grad(leaf.reshape(as_ints(shape)), leaf, tensor(out_grad))[0]


@on_torch
def flatten_grad(
    tensor: ToTensor, x: Any, out_grad: Any, start_axis: int = 0, stop_axis: int = -1
) -> Any:
    leaf = leaf_of(tensor(x))
    return torch.autograd.grad(leaf.flatten(start_axis, stop_axis), leaf, tensor(out_grad))[0]


@on_torch
def squeeze_grad(tensor: ToTensor, x: Any, out_grad: Any, axes: Any = ()) -> Any:
    named = [dims] if (dims := as_ints(axes)) else []
    leaf = leaf_of(tensor(x))
    return torch.autograd.grad(leaf.squeeze(*named), leaf, tensor(out_grad))[0]


@on_torch
def unsqueeze_grad(tensor: ToTensor, x: Any, out_grad: Any, axes: Any) -> Any:
    require_default(list_of_axes=len(as_ints(axes)) != 1)
    leaf = leaf_of(tensor(x))
    return torch.autograd.grad(leaf.unsqueeze(*as_ints(axes)), leaf, tensor(out_grad))[0]


@on_torch
def stack_grad(tensor: ToTensor, xs: Any, out_grad: Any, axis: int = 0) -> Any:
    leaves = [leaf_of(tensor(x)) for x in xs]
    return torch.autograd.grad(torch.stack(leaves, axis), leaves, tensor(out_grad))


def __getattr__(op: str) -> Any:
    if op not in RECORDS:
        raise AttributeError(op)
    return getattr(values, op)
