"""Ports that go wrong past a limit, for each of an operator's sizes and counts.

What lies past the limit is read as zeros, or left as zeros. So a long case is not enough to catch
one: its values out there must matter.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from oarlock_conformance.cases.calls import each_tensor
from oarlock_conformance.cases.rows import RUNGS
from oarlock_conformance.worker.wire import Tensor, arrays_in, is_ragged
from tools.mutation.subject import RESULT, Fault, Subject
from tools.ops import Function

LIMITS = (1024, 4096, 65535)  # a block of threads, a fixed table and a 16-bit grid
AXES = {"first": 1, "last": 2, "middle": 3}  # each with the least rank that has it


def size_faults(subject: Subject) -> Iterator[Fault]:
    sizes = {
        f"{size} of {name}": (name, change)
        for name in [*subject.arguments, RESULT]
        for size, change in _sizes_of(subject, name)
    }
    bounded = subject.notes.bounded
    if unknown := [each for each in bounded if each not in [*sizes, *subject.arguments]]:
        raise ValueError(f"{subject.operator.name}: {unknown} is not among {[*sizes]}")
    for size, (name, change) in sizes.items():
        if size not in bounded and name not in [*bounded, *subject.operator.having("axis")]:
            for limit, rung in zip(LIMITS, RUNGS):
                port = subject.changing(name, partial(change, limit))
                # So many tensors are slow to send, and only a large case has them.
                large = change is _shortened and limit == LIMITS[-1]
                yield Fault(f"{size} past {limit:,}", port, f"n={rung}", large, on_valid_input=True)


def _sizes_of(subject: Subject, name: str) -> Iterator[tuple[str, Function]]:
    """Each with the change that a limit makes to a value."""
    has_list = any(slot.form == "list" for slot in subject.operator.outputs)
    if subject.is_list(name) and (name != RESULT or has_list):
        yield "length", _shortened
    if name not in [*subject.tensors, RESULT]:
        if any(map(_holds_integer, subject.values[name])):
            yield "value", _clamped
    elif name not in subject.notes.unread and any(each.size > 1 for each in subject.held(name)):
        rank = max(tensor.ndim for tensor in arrays_in(subject.required[name], with_lod=False))
        for axis, least_rank in AXES.items():
            if rank >= least_rank:
                yield f"{axis} axis", partial(_zeros_along, axis)
        if name != RESULT and all(tensor.dtype.kind == "i" for tensor in subject.held(name)):
            yield "value", _clamped
        if name not in (RESULT, subject.operator.lod_argument) and any(
            map(is_ragged, subject.values[name])
        ):
            yield "sequence count", _zeros_in_late_sequences
            yield "sequence length", _zeros_late_in_sequences


def _holds_integer(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_holds_integer, value))
    return type(value) is int


def _shortened(limit: int, value: Any) -> Any:
    return value[:limit] if isinstance(value, list) else value


def _clamped(limit: int, value: Any) -> Any:
    if type(value) is int:
        return min(value, limit)
    if isinstance(value, list | tuple) and not is_ragged(value):
        return type(value)(_clamped(limit, entry) for entry in value)
    return each_tensor(lambda x: np.minimum(x, limit) if x.dtype.kind == "i" else x, value)


def _zeros_along(which: str, limit: int, value: Any) -> Any:
    def change(tensor: Tensor) -> Tensor:
        axes = range(tensor.ndim)
        tensor = tensor.copy()
        for axis in {"first": axes[:1], "middle": axes[1:-1], "last": axes[1:][-1:]}[which]:
            tensor.swapaxes(0, axis)[limit:] = 0
        return tensor

    return each_tensor(change, value)


def _zeros_in_late_sequences(limit: int, value: Any) -> Any:
    data, lod = value[0].copy(), value[1]
    if len(lod[0]) > limit:
        data[lod[0][limit] :] = 0
    return data, lod


def _zeros_late_in_sequences(limit: int, value: Any) -> Any:
    data, lod = value[0].copy(), value[1]
    for start, end in pairwise(lod[0]):
        data[start + limit : end] = 0
    return data, lod


def offset_faults(subject: Subject) -> Iterator[Fault]:
    """Only where items may be small: 2^31 of four bytes, in and out, are more than a case holds."""

    def port(**args: Any) -> Any:
        read = {name: each_tensor(_read_to_31_bits, args[name]) for name in subject.data}
        return each_tensor(_zeros_past_31_bits, subject.kernel(**args | read))

    if any(tensor.itemsize <= 2 for tensor in subject.held(RESULT)):
        yield Fault("offsets past 2^31", port, "bits", large=True)


def _read_to_31_bits(tensor: Tensor) -> Tensor:
    """A copy takes gigabytes, so one is made only if it would differ."""
    differs = tensor.size > 2**31 and tensor.reshape(-1)[2**31 :].any()
    return _zeros_past_31_bits(tensor.copy()) if differs else tensor


def _zeros_past_31_bits(tensor: Tensor) -> Tensor:
    if tensor.size > 2**31:
        tensor.reshape(-1)[2**31 :] = 0
    return tensor
