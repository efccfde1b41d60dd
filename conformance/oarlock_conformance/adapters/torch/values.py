"""torch's nearest functions to the operators that make, compare, arrange and search."""

from __future__ import annotations

from typing import Any

import torch

from oarlock_conformance.adapters.sizes import (
    as_ints,
    as_number,
    border_pairs,
    require_default,
)
from oarlock_conformance.adapters.torch.calls import ToTensor, device, leaf_of, on_torch


@on_torch
def equal(tensor: ToTensor, x: Any, y: Any) -> Any:
    return torch.eq(tensor(x), tensor(y))


@on_torch
def not_equal(tensor: ToTensor, x: Any, y: Any) -> Any:
    return torch.ne(tensor(x), tensor(y))


@on_torch
def less_than(tensor: ToTensor, x: Any, y: Any) -> Any:
    return torch.lt(tensor(x), tensor(y))


@on_torch
def less_equal(tensor: ToTensor, x: Any, y: Any) -> Any:
    return torch.le(tensor(x), tensor(y))


@on_torch
def greater_than(tensor: ToTensor, x: Any, y: Any) -> Any:
    return torch.gt(tensor(x), tensor(y))


@on_torch
def greater_equal(tensor: ToTensor, x: Any, y: Any) -> Any:
    return torch.ge(tensor(x), tensor(y))


@on_torch
def logical_and(tensor: ToTensor, x: Any, y: Any) -> Any:
    return torch.logical_and(tensor(x), tensor(y))


@on_torch
def logical_or(tensor: ToTensor, x: Any, y: Any) -> Any:
    return torch.logical_or(tensor(x), tensor(y))


@on_torch
def logical_xor(tensor: ToTensor, x: Any, y: Any) -> Any:
    return torch.logical_xor(tensor(x), tensor(y))


@on_torch
def bitwise_and(tensor: ToTensor, x: Any, y: Any) -> Any:
    return torch.bitwise_and(tensor(x), tensor(y))


@on_torch
def bitwise_or(tensor: ToTensor, x: Any, y: Any) -> Any:
    return torch.bitwise_or(tensor(x), tensor(y))


@on_torch
def bitwise_xor(tensor: ToTensor, x: Any, y: Any) -> Any:
    return torch.bitwise_xor(tensor(x), tensor(y))


@on_torch
def logical_not(tensor: ToTensor, x: Any) -> Any:
    return torch.logical_not(tensor(x))


@on_torch
def bitwise_not(tensor: ToTensor, x: Any) -> Any:
    return torch.bitwise_not(tensor(x))


@on_torch
def isnan(tensor: ToTensor, x: Any) -> Any:
    return torch.isnan(tensor(x))


@on_torch
def nonzero(tensor: ToTensor, x: Any) -> Any:
    return torch.nonzero(tensor(x))


@on_torch
def where(tensor: ToTensor, condition: Any, x: Any, y: Any) -> Any:
    return torch.where(tensor(condition), tensor(x), tensor(y))


@on_torch
def where_grad(tensor: ToTensor, condition: Any, x: Any, y: Any, out_grad: Any) -> Any:
    leaves = [leaf_of(tensor(x)), leaf_of(tensor(y))]
    return torch.autograd.grad(torch.where(tensor(condition), *leaves), leaves, tensor(out_grad))


@on_torch
def full(tensor: ToTensor, shape: Any, value: Any, dtype: str = "float32") -> Any:
    return torch.full(
        as_ints(shape), as_number(value), dtype=getattr(torch, dtype), device=device()
    )


@on_torch
def full_like(tensor: ToTensor, x: Any, value: Any, dtype: Any = None) -> Any:
    return torch.full_like(tensor(x), as_number(value), dtype=dtype and getattr(torch, dtype))


@on_torch
def arange(tensor: ToTensor, start: Any, end: Any, step: Any, dtype: str = "int64") -> Any:
    return torch.arange(
        *map(as_number, (start, end, step)), dtype=getattr(torch, dtype), device=device()
    )


@on_torch
def assign(tensor: ToTensor, x: Any) -> Any:
    return tensor(x).clone()


@on_torch
def cast(tensor: ToTensor, x: Any, dtype: str) -> Any:
    return tensor(x).to(getattr(torch, dtype), copy=True)


@on_torch
def meshgrid(tensor: ToTensor, xs: Any) -> Any:
    return torch.meshgrid([tensor(x) for x in xs], indexing="ij")


@on_torch
def expand_as(tensor: ToTensor, x: Any, y: Any) -> Any:
    return tensor(x).expand_as(tensor(y))


@on_torch
def flip(tensor: ToTensor, x: Any, axis: Any) -> Any:
    return tensor(x).flip(as_ints(axis))


@on_torch
def unstack(tensor: ToTensor, x: Any, axis: int = 0) -> Any:
    return tensor(x).unbind(axis)


@on_torch
def pad(tensor: ToTensor, x: Any, paddings: Any, pad_value: Any = 0.0) -> Any:
    widths = [width for pair in border_pairs(paddings)[::-1] for width in pair]
    return torch.constant_pad_nd(tensor(x), widths, as_number(pad_value))


@on_torch
def pad3d(
    tensor: ToTensor,
    x: Any,
    paddings: Any,
    mode: str = "constant",
    pad_value: Any = 0.0,
    data_format: str = "NCDHW",
) -> Any:
    require_default(such_format=data_format != "NCDHW")
    value = as_number(pad_value) if mode == "constant" else None
    return torch.nn.functional.pad(tensor(x), as_ints(paddings), mode, value)


@on_torch
def tril(tensor: ToTensor, x: Any, diagonal: int = 0) -> Any:
    return tensor(x).tril(diagonal)


@on_torch
def triu(tensor: ToTensor, x: Any, diagonal: int = 0) -> Any:
    return tensor(x).triu(diagonal)


@on_torch
def nearest_interp(
    tensor: ToTensor,
    x: Any,
    size: Any = None,
    scale: Any = None,
    align_corners: bool = False,
    data_format: str = "NCHW",
) -> Any:
    require_default(aligned_corners=align_corners, such_format=data_format not in ("NCHW", "NCDHW"))
    scales = None if scale is None else [float(each) for each in scale]
    return torch.nn.functional.interpolate(
        tensor(x), None if size is None else as_ints(size), scales
    )


@on_torch
def topk(
    tensor: ToTensor, x: Any, k: Any, axis: int = -1, largest: bool = True, sorted: bool = True
) -> Any:
    return tensor(x).topk(as_number(k), axis, largest, sorted)


@on_torch
def argsort(
    tensor: ToTensor, x: Any, axis: int = -1, descending: bool = False, stable: bool = False
) -> Any:
    return tensor(x).sort(dim=axis, descending=descending, stable=stable)


@on_torch
def argmax(tensor: ToTensor, x: Any, axis: Any = None, keepdim: bool = False) -> Any:
    return tensor(x).argmax(axis, keepdim)


@on_torch
def argmin(tensor: ToTensor, x: Any, axis: Any = None, keepdim: bool = False) -> Any:
    return tensor(x).argmin(axis, keepdim)


@on_torch
def max(tensor: ToTensor, x: Any, axis: Any = (), keepdim: bool = False) -> Any:
    return tensor(x).amax(as_ints(axis), keepdim)


@on_torch
def min(tensor: ToTensor, x: Any, axis: Any = (), keepdim: bool = False) -> Any:
    return tensor(x).amin(as_ints(axis), keepdim)


@on_torch
def any(tensor: ToTensor, x: Any, axis: Any = (), keepdim: bool = False) -> Any:
    return tensor(x).any(as_ints(axis) or [*range(x.ndim)], keepdim)


@on_torch
def all(tensor: ToTensor, x: Any, axis: Any = (), keepdim: bool = False) -> Any:
    return tensor(x).all(as_ints(axis) or [*range(x.ndim)], keepdim)


@on_torch
def masked_select(tensor: ToTensor, x: Any, mask: Any) -> Any:
    return tensor(x).masked_select(tensor(mask))
