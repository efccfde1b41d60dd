"""Mistakes that a port of any operator can make with dtypes, layouts and its result."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from oarlock_conformance.cases.calls import each_tensor
from oarlock_conformance.worker.wire import Tensor, arrays_in, dtype_named
from tools.mutation.subject import RESULT, Fault, Subject
from tools.ops import Function

NARROWER = {
    "int64": ["int32", "int16", "int8", "float64"],
    "int32": ["int16", "float32"],
    "float32": ["float16"],
    "float64": ["float32"],
}
BFLOAT16, FLOAT16 = dtype_named("bfloat16"), dtype_named("float16")


def dtype_faults(subject: Subject) -> Iterator[Fault]:
    dtypes = {tensor.dtype.name for tensor in subject.held(*subject.data)}
    for wide in sorted(dtypes & NARROWER.keys()):
        for narrow in NARROWER[wide]:
            yield Fault(f"{wide} through {narrow}", partial(_narrowing, subject, wide, narrow))
    if "float32" in dtypes:
        for name, way in [("taken for", "view"), ("through", "astype")]:
            port = partial(_in_float16, subject.kernel, way)
            yield Fault(f"bfloat16 {name} float16", port, "bfloat16")


def _narrowing(subject: Subject, wide: str, narrow: str, /, **args: Any) -> Any:
    def through(tensor: Tensor) -> Tensor:
        return tensor.astype(narrow).astype(wide) if tensor.dtype == wide else tensor

    return subject.kernel(
        **args | {name: each_tensor(through, args[name]) for name in subject.data}
    )


def _in_float16(kernel: Function, way: str, /, **args: Any) -> Any:
    def converted(old: Any, new: Any, value: Any) -> Any:
        return each_tensor(lambda x: getattr(x, way)(new) if x.dtype == old else x, value)

    dtypes = {tensor.dtype for tensor in arrays_in([*args.values()], with_lod=False)}
    if BFLOAT16 not in dtypes or FLOAT16 in dtypes:
        return kernel(**args)
    result = kernel(**{name: converted(BFLOAT16, FLOAT16, value) for name, value in args.items()})
    # Bits that are only moved would come back unharmed, so this port forgets their dtype.
    return result if way == "view" else converted(FLOAT16, BFLOAT16, result)


def layout_faults(subject: Subject) -> Iterator[Fault]:
    for name in subject.data:
        yield Fault(f"strides of {name} ignored", subject.changing_tensors(name, _as_if_packed))
        yield Fault(f"{name} overwritten", partial(_overwriting, subject.kernel, name))
        ranks = {tensor.ndim for tensor in subject.held(name)}
        if max(ranks) >= 3 or len(ranks) > 1:  # a rank that varies is taken to be free
            misread = partial(_misread_if_channels_last, 3 if ranks == {3} else 4)
            port = subject.changing_tensors(name, misread)
            yield Fault(f"channels-last strides of {name} misread", port, "channels-last")


def _as_if_packed(tensor: Tensor) -> Tensor:
    if tensor.flags.c_contiguous or not isinstance(tensor.base, np.ndarray):
        return tensor.ravel("K").reshape(tensor.shape)
    return np.resize(tensor.base.ravel("K"), tensor.shape)


def _misread_if_channels_last(least_rank: int, tensor: Tensor) -> Tensor:
    if tensor.ndim < least_rank or tensor.flags.f_contiguous:
        return tensor
    in_memory = np.moveaxis(tensor, 1, -1)
    return in_memory.reshape(tensor.shape) if in_memory.flags.c_contiguous else tensor


def _overwriting(kernel: Function, name: str, /, **args: Any) -> Any:
    result = kernel(**args)
    for tensor in arrays_in(args[name], with_lod=False):
        if tensor.flags.writeable:
            tensor.fill(0)
    return result


def result_faults(subject: Subject) -> Iterator[Fault]:
    if subject.held(RESULT):
        has_axes = any(each.ndim for each in subject.held(RESULT))
        for width in (4, 8, 16, 32, 64, 256, 1024) * has_axes:
            port = subject.changing_tensors(RESULT, partial(_no_tail, width))
            yield Fault(f"no tail after vectors of {width}", port)
        yield Fault("result of another rank", subject.changing_tensors(RESULT, _other_rank))


def _no_tail(width: int, result: Tensor) -> Tensor:
    if result.size > width:
        result.reshape(-1)[result.size - result.size % width :] = 0
    return result


def _other_rank(result: Tensor) -> Tensor:
    return result[None] if result.ndim == 1 else result.reshape(-1)
