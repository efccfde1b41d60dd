"""The gradients of concat's workloads."""

from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.record import Args, Benchmark, Call, MakeArgs
from oarlock_conformance.ops.concat import bench as forward


def gradient(make_forward: MakeArgs, rng: Generator, scale: int) -> Args:
    xs, axis = make_forward(rng, scale).values()
    return {"xs": xs, "out_grad": np.concatenate(xs, axis), "axis": axis}


def slicing(xs: list[Any], out_grad: Any, axis: int) -> Call:
    bounds = pairwise(accumulate((x.shape[axis] for x in xs), initial=0))
    cuts = [(*[slice(None)] * axis, slice(start, end)) for start, end in bounds]
    return lambda: [out_grad[cut].copy() for cut in cuts]


def splitting(torch: Any, xs: list[Any], out_grad: Any, axis: int) -> Call:
    return partial(torch.split_with_sizes_copy, out_grad, [x.shape[axis] for x in xs], axis)


BENCHMARK = Benchmark(
    workloads={name: partial(gradient, make) for name, make in forward.BENCHMARK.workloads.items()},
    numpy={"idiom: slices": slicing},
    torch={"split": splitting},
    position=7,
)
