"""Mistakes that a port of any operator can make with its tensors."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from oarlock_conformance.worker.wire import Tensor
from tools.mutation.subject import Subject, each_tensor
from tools.ops import Function

Faults = Iterator[tuple[str, Function]]

NARROWER = {
    "int64": ["int32", "int16", "int8", "float64"],
    "int32": ["int16", "float32"],
    "float32": ["float16"],
    "float64": ["float32"],
}


def dtype_faults(subject: Subject) -> Faults:
    names = subject.read_tensors
    dtypes = {tensor.dtype.name for tensor in subject.tensors_in(*names)}
    for wide in sorted(dtypes & NARROWER.keys()):
        for narrow in NARROWER[wide]:
            through = partial(_through, wide, narrow)
            yield f"{wide} through {narrow}", subject.with_inputs(names, through)


def _through(wide: str, narrow: str, tensor: Tensor) -> Tensor:
    return tensor.astype(narrow).astype(wide) if tensor.dtype == wide else tensor


def memory_faults(subject: Subject) -> Faults:
    for name in subject.read_tensors:
        yield f"strides of {name} ignored", subject.with_inputs([name], _as_if_packed)
        yield f"{name} overwritten", partial(_overwriting, subject.kernel, name)


def _as_if_packed(tensor: Tensor) -> Tensor:
    if tensor.flags.c_contiguous or not isinstance(tensor.base, np.ndarray):
        return tensor.ravel("K").reshape(tensor.shape)
    return np.resize(tensor.base.ravel("K"), tensor.shape)


def _overwriting(kernel: Function, name: str, /, **args: Any) -> Any:
    result = kernel(**args)
    each_tensor(_cleared, args[name])
    return result


def _cleared(tensor: Tensor) -> Tensor:
    if tensor.flags.writeable:
        tensor.fill(0)
    return tensor


def result_faults(subject: Subject) -> Faults:
    if subject.tensors_in("result"):
        for width in (4, 8, 16, 32, 64, 256, 1024):
            yield f"no tail after vectors of {width}", subject.with_result(partial(_no_tail, width))
        yield "result flattened or given an axis", subject.with_result(_other_rank)


def _no_tail(width: int, result: Tensor) -> Tensor:
    if result.size > width:
        result.reshape(-1)[result.size - result.size % width :] = 0
    return result


def _other_rank(result: Tensor) -> Tensor:
    return result[None] if result.ndim == 1 else result.reshape(-1)
