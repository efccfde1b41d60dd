"""The gradients of concat's workloads."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.record import Args, Benchmark, MakeArgs
from oarlock_conformance.ops.concat import bench as forward
from oarlock_conformance.ops.split import bench as split


def gradient(make_forward: MakeArgs, rng: Generator, scale: int) -> Args:
    xs, axis = make_forward(rng, scale).values()
    return {"xs": xs, "out_grad": np.concatenate(xs, axis), "axis": axis}


def as_split(prepare: Callable[..., Any]) -> Callable[..., Any]:
    """For a peer, the gradient is a split by the sizes of `xs`."""

    def adapted(*given: Any) -> Any:
        *library, xs, out_grad, axis = given
        return prepare(*library, out_grad, [x.shape[axis] for x in xs], axis)

    return adapted


BENCHMARK = Benchmark(
    workloads={name: partial(gradient, make) for name, make in forward.BENCHMARK.workloads.items()},
    numpy={"idiom: slices": as_split(split.slicing)},
    torch={"split": as_split(split.in_torch)},
    paddle=as_split(split.in_paddle),
    onnx={"Split": as_split(split.in_onnx)},
    openvino={"VariadicSplit": as_split(split.in_openvino)},
    position=7,
)
