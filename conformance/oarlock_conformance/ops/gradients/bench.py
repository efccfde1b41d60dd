"""The gradients of the first three float32 workloads of each forward operator, and some more."""

import re
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

import oarlock
from oarlock_conformance.adapters.sizes import as_subscript
from oarlock_conformance.bench.inputs import small_values
from oarlock_conformance.bench.record import Args, Benchmark, Call, MakeArgs, Prepare
from oarlock_conformance.cases.case import keywords_of
from oarlock_conformance.ops import declared_for
from oarlock_conformance.ops.embedding import bench as embedding
from oarlock_reference.catalogue import OPERATORS


def with_gradient(op: str, make: MakeArgs, rng: Generator, scale: int) -> Args:
    args, forward = make(rng, scale), str(OPERATORS[op].gradient_of)
    result = getattr(oarlock, forward)(**args)
    args["out_grad"] = small_values(rng, result.shape, result.dtype.name)
    return {name: args[name] for name in keywords_of(OPERATORS[op].functions[0]) if name in args}


def added_at(x: Any, places: Any, out_grad: Any) -> Call:
    def call() -> Any:
        np.add.at(result := np.zeros_like(x), places, out_grad)
        return result

    return call


def along(x: Any, index: Any, out_grad: Any, axis: int) -> Call:
    return added_at(x, (*[slice(None)] * axis, index), out_grad)


def padding(x: Any, out_grad: Any, *bounds: Any) -> Call:
    window = as_subscript(x.ndim, *bounds)

    def call() -> Any:
        result = np.zeros_like(x)
        result[window] = out_grad
        return result

    return call


def dividing(x: Any, value: Any, out_grad: Any, *bounds: Any) -> Call:
    window = as_subscript(x.ndim, *bounds)
    own = (1,) * (x.ndim - value.ndim) + value.shape
    summed = tuple(axis for axis, size in enumerate(own) if size == 1)

    def call() -> Any:
        rest = out_grad.copy()
        rest[window] = 0
        return rest, out_grad[window].sum(summed, value.dtype).reshape(value.shape)

    return call


def untiling(x: Any, out_grad: Any, repeat_times: list[int]) -> Call:
    own = (1,) * (out_grad.ndim - x.ndim) + x.shape
    pairs = [each for size, whole in zip(own, out_grad.shape) for each in (whole // size, size)]
    return lambda: (
        out_grad.reshape(pairs).sum(tuple(range(0, len(pairs), 2)), x.dtype).reshape(x.shape)
    )


def reshaping(x: Any, out_grad: Any, *_: Any) -> Call:
    return lambda: out_grad.reshape(x.shape).copy()


def index_adding(torch: Any, x: Any, index: Any, out_grad: Any, axis: int) -> Call:
    return lambda: torch.zeros_like(x).index_add_(axis, index, out_grad)


NUMPY: dict[str, Prepare] = {
    "embedding": lambda ids, weight, out_grad: added_at(weight, ids, out_grad),
    "gather": along,
    "index_select": along,
    "gather_nd": lambda x, index, out_grad: added_at(x, tuple(np.moveaxis(index, -1, 0)), out_grad),
    "take_along_axis": lambda x, index, out_grad, axis: added_at(
        x, (np.arange(len(x))[:, None], index), out_grad
    ),
    "slice": lambda x, out_grad, axes, starts, ends, decrease: padding(
        x, np.expand_dims(out_grad, decrease), axes, starts, ends
    ),
    "strided_slice": padding,
    "set_value": dividing,
    "transpose": lambda x, out_grad, perm: out_grad.transpose(np.argsort(perm)).copy,
    "tile": untiling,
    "where": lambda condition, x, y, out_grad: (
        lambda: (np.where(condition, out_grad, 0), np.where(condition, 0, out_grad))
    ),
    "roll": lambda x, out_grad, shifts, axis=None: partial(
        np.roll, out_grad, np.negative(shifts), axis or None
    ),
    "stack": lambda xs, out_grad, axis: (
        lambda: [each.copy() for each in np.moveaxis(out_grad, axis, 0)]
    ),
    **dict.fromkeys(["reshape", "flatten", "squeeze", "unsqueeze"], reshaping),
}
TORCH: dict[str, dict[str, Prepare]] = {
    "embedding": {
        "embedding_dense_backward": lambda torch, ids, weight, out_grad: partial(
            torch.ops.aten.embedding_dense_backward, out_grad, ids, len(weight), -1, False
        )
    },
    "gather": {"index_add": index_adding},
    "index_select": {"index_add": index_adding},
    "take_along_axis": {
        "scatter_add": lambda torch, x, index, grad, axis: (
            lambda: torch.zeros_like(x).scatter_add_(axis, index, grad)
        )
    },
}

MORE = {  # tables that are small beside their batch, so that adding outweighs clearing
    "embedding": embedding.workloads(
        ([16384], [30000, 64]), ([400000], [100000, 16]), ([4096], [8000, 768])
    )
}


def _benchmark(op: str, forward: str) -> Benchmark:
    own: Benchmark = declared_for(forward, "bench", "BENCHMARK")
    names = [
        name for name in own.workloads if not re.search(r"int\d|float16|bool(?!.*float)", name)
    ]
    workloads = {name: own.workloads[name] for name in names[:3]} | MORE.get(forward, {})
    return Benchmark(
        workloads={name: partial(with_gradient, op, make) for name, make in workloads.items()},
        numpy={"idiom": NUMPY[forward]},
        torch=TORCH.get(forward, {}),
        only_copies=own.only_copies,
    )


BENCHMARK = {
    op: _benchmark(op, str(each.gradient_of)) for op, each in OPERATORS.items() if each.is_adjoint
}
