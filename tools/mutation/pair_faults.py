"""Ports that are right on each feature alone and wrong on two together, or that lose a LoD."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np

from oarlock_conformance.cases.together import dtypes_of, ranks_of
from oarlock_conformance.worker.wire import Tensor, arrays_in, has_lod, is_ragged
from tools.mutation.subject import RESULT, Fault, Subject
from tools.ops import Function, refusing

Condition = Callable[[list[Tensor]], bool]  # of a call's tensors


def _any(holds: Callable[[Tensor], Any]) -> Condition:
    return lambda tensors: any(map(holds, tensors))


def _of(attribute: str, value: object) -> Condition:
    return _any(lambda x: getattr(x, attribute) == value)


def _is_a_view(x: Tensor) -> bool:
    return not x.flags.c_contiguous or bool(x.ctypes.data % 16)


def pair_faults(subject: Subject) -> Iterator[Fault]:
    op = subject.operator.name
    if not subject.operator.executable:
        return
    features: list[dict[str, Condition]] = [
        {dtype: _of("dtype", dtype) for dtype in dtypes_of(op)},
        {f"rank {rank}": _of("ndim", rank) for rank in ranks_of(op)},
        {"a view": _any(_is_a_view)} if subject.tensors else {},
        {
            "an axis of 32 or more": _any(lambda x: max(x.shape, default=0) >= 32),
            "an axis across a pack of 4": _any(lambda x: any(n > 4 and n % 4 for n in x.shape)),
        },
    ]
    for first, second in combinations(features, 2):
        for one, other in product(first, second):
            port = partial(_wrong_on, subject, first[one], second[other])
            yield Fault(f"wrong on {one} with {other}", port, "together", on_valid_input=True)


def _wrong_on(subject: Subject, one: Condition, other: Condition, /, **args: Any) -> Any:
    """It then leaves the second half of its result unwritten."""
    result = subject.kernel(**args)
    tensors = arrays_in([args, result if subject.notes.sized_by_result else None], with_lod=False)
    for tensor in arrays_in(result, with_lod=False) * (one(tensors) and other(tensors)):
        tensor.reshape(-1).view(np.uint8)[tensor.nbytes // 2 :] = 0x3C
    return result


def lod_faults(subject: Subject) -> Iterator[Fault]:
    if not (name := subject.operator.lod_argument):
        return
    yield Fault("refuses a LoD", refusing(subject.kernel, lambda **args: has_lod(args)), "lod")
    if any(map(has_lod, subject.values[RESULT])):
        yield Fault("loses the LoD", subject.changing(name, partial(_with_levels, slice(0))), "lod")
        port = subject.changing(RESULT, partial(_with_levels, slice(-1, None)))
        yield Fault("keeps one level of the LoD", port, "lod")
    else:
        yield Fault("hands the LoD on", partial(_keeping, subject.kernel, name), "lod")


def _with_levels(kept: slice, value: Any) -> Any:
    if isinstance(value, list):
        return [_with_levels(kept, entry) for entry in value]
    if is_ragged(value):
        return (value[0], value[1][kept]) if value[1][kept] else value[0]
    return value


def _keeping(kernel: Function, name: str, /, **args: Any) -> Any:
    result, x = kernel(**args), args[name]
    return (result, x[1]) if is_ragged(x) else result
