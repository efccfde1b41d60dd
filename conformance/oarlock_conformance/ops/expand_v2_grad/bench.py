"""The gradients of expand_v2's workloads."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from oarlock_conformance.bench.inputs import small_values
from oarlock_conformance.bench.record import Args, Benchmark, Call, MakeArgs, Node
from oarlock_conformance.ops.expand_v2 import bench as forward


def gradient(make_forward: MakeArgs, rng: Generator, scale: int) -> Args:
    x, shape = make_forward(rng, scale).values()
    return {"x": x, "out_grad": small_values(rng, shape, x.dtype.name)}


def summed_axis(x: Any, out_grad: Any) -> int:
    return forward.broadcast_axis(x.shape, out_grad.shape)


def as_cube(x: Any, out_grad: Any) -> Any:
    """With the summed axis in the middle."""
    axis = summed_axis(x, out_grad)
    return out_grad.reshape(math.prod(x.shape[:axis]), out_grad.shape[axis], -1)


def by_sum(x: Any, out_grad: Any) -> Call:
    return partial(np.add.reduce, out_grad, summed_axis(x, out_grad), None, None, True)


def by_einsum(x: Any, out_grad: Any) -> Call:
    cube, shape = as_cube(x, out_grad), x.shape
    return lambda: np.einsum("ijk->ik", cube).reshape(shape)


def by_matmul(x: Any, out_grad: Any) -> Call:
    cube, shape = as_cube(x, out_grad), x.shape
    ones = np.ones(cube.shape[1], x.dtype)
    left, right = (cube[:, :, 0], ones) if cube.shape[2] == 1 else (ones, cube)
    return lambda: (left @ right).reshape(shape)


def with_paddle(paddle: Any, x: Any, out_grad: Any) -> Call:
    return partial(paddle._C_ops.sum, out_grad, [summed_axis(x, out_grad)], x.dtype, True)


def reducing(node: Node, x: Any, out_grad: Any, **keeping_the_axis: Any) -> Any:
    return node("ReduceSum", out_grad, [summed_axis(x, out_grad)], **keeping_the_axis)


BENCHMARK = Benchmark(
    workloads={
        name: partial(gradient, make)
        for name, make in forward.BENCHMARK.workloads.items()
        if not name.startswith("bool")
    },
    numpy={"sum": by_sum, "einsum": by_einsum, "matmul": by_matmul},
    torch={"sum": lambda _, x, grad: partial(grad.sum, summed_axis(x, grad), True)},
    paddle=with_paddle,
    onnx={"ReduceSum": partial(reducing, keepdims=1)},
    openvino={"ReduceSum": partial(reducing, keep_dims=True)},
    position=5,
)
