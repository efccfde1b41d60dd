"""Arrays as Paddle's tensors, with their strides, and back."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle
from paddle import _C_ops

from oarlock_conformance.adapters.arrays import (
    as_bfloat16,
    as_bits,
    copied,
    once_each,
    owns_its_memory,
    require_dense,
    show_changes,
    view_of,
)
from oarlock_conformance.adapters.paddle.device import place, require_kernel
from oarlock_conformance.adapters.paddle.errors import reading_results
from oarlock_conformance.worker.wire import FLOAT8, PADDLE_DTYPES, dtype_named


class Tensors:
    """The tensors of one call."""

    def __init__(self) -> None:
        self._copies: list[tuple[Any, Any]] = []
        self._tensor, self._buffer = once_each(self._new_tensor), once_each(self._copy)

    def eager(self, value: Any) -> Any:
        """An argument, with a tensor in place of each array."""
        if isinstance(value, list):
            return [self.eager(entry) for entry in value]
        return self._tensor(value) if is_tensor(value) else value

    def fill(self, tensor: Any, value: Any) -> None:
        """Sets the tensor of a static program's variable."""
        data, lod = data_and_lod(value)
        tensor.set(as_bits(require_dense(data, "a static Paddle program")), place())
        if lod:
            tensor.set_lod(lod)
        self._copies.append((data, tensor))

    def show_changes(self) -> None:
        for array, tensor in self._copies:
            if array.size:
                show_changes(array, _array_of(tensor))

    def _new_tensor(self, value: Any) -> Any:
        data, lod = data_and_lod(value, eagerly=True)
        if not data.flags.c_contiguous:
            require_kernel("contiguous", [data])  # it is this kernel that reads the strides
        if owns_its_memory(data):
            tensor = self._copy(data)
        else:
            buffer, strides, offset = view_of(data)
            tensor = _C_ops.as_strided(
                self._buffer(buffer), data.shape, strides, offset * data.itemsize
            )
        if lod:
            tensor.get_tensor().set_lod(lod)
        return tensor

    def _copy(self, array: Any) -> Any:
        items = np.asarray(array)
        tensor = _float8(items) if items.dtype.name in FLOAT8 else paddle.to_tensor(as_bits(items))
        self._copies.append((array, tensor))
        return tensor


def _float8(array: Any) -> Any:
    """Paddle takes no such array, but can view bytes as one."""
    try:
        return paddle.to_tensor(array.view(np.int8)).view(getattr(paddle, array.dtype.name))
    except Exception:
        raise NotImplementedError(f"Paddle makes no {array.dtype} tensor here") from None


def is_tensor(value: Any) -> bool:
    return isinstance(value, (np.ndarray, tuple))


def data_and_lod(value: Any, eagerly: bool = False) -> tuple[Any, Any]:
    data, lod = value if isinstance(value, tuple) else (value, [])
    if data.dtype.name not in PADDLE_DTYPES + FLOAT8 * eagerly:  # it takes uint16 for bfloat16
        raise NotImplementedError(f"Paddle has no {data.dtype} tensors")
    return data, lod


def value_of(result: Any) -> Any:
    """A tensor of either kind, or several, as a backend returns them."""
    if result is None:
        return None
    if isinstance(result, (list, tuple)):
        return type(result)(map(value_of, result))
    lod = (result.get_tensor() if isinstance(result, paddle.Tensor) else result).lod()
    # A program's tensor goes with its scope, and cannot be read again.
    array = copied(_array_of, result) if isinstance(result, paddle.Tensor) else _array_of(result)
    return (array, lod) if lod else array


def _array_of(tensor: Any) -> Any:
    with reading_results():
        array = tensor.numpy() if isinstance(tensor, paddle.Tensor) else np.array(tensor)
    if isinstance(tensor, paddle.Tensor) and (name := str(tensor.dtype).split(".")[1]) in FLOAT8:
        return array.view(dtype_named(name))
    return as_bfloat16(array) if array.dtype == np.uint16 else array


def paddle_dtype(name: Any) -> Any:
    if name not in PADDLE_DTYPES + FLOAT8 or not hasattr(paddle, name):
        raise NotImplementedError(f"Paddle has no {name} tensors")
    return getattr(paddle, name)


def dtype_name(dtype: Any) -> str:
    """That of a variable in a program, where Paddle calls bfloat16 uint16."""
    return str(paddle.base.data_feeder.convert_dtype(dtype)).replace("uint16", "bfloat16")
