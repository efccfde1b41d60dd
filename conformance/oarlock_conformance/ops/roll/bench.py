"""A few tokens by one step, thin rows, and the shifted windows of Swin."""

from functools import partial
from typing import Any

import numpy as np

from oarlock_conformance.bench.record import Benchmark, Call, Node, timed
from oarlock_conformance.bench.reshaping import workload
from oarlock_conformance.bench.slicing import cut_along


def parts(size: int, shift: int) -> list[int]:
    """The sizes of the two parts of an axis that change places."""
    return [size - shift % size, shift % size]


def joining(x: Any, shifts: list[int], axes: list[int]) -> Call:
    cuts = [cut_along(axis, parts(x.shape[axis], shift)) for shift, axis in zip(shifts, axes)]

    def roll() -> Any:
        rolled = x
        for axis, (head, tail) in zip(axes, cuts):
            rolled = np.concatenate((rolled[tail], rolled[head]), axis)
        return rolled

    return roll


def onnx_joining(node: Node, x: Any, shifts: list[int], axes: list[int]) -> Any:
    """ONNX has no Roll. Converters write this."""
    shape = x.shape
    for shift, axis in zip(shifts, axes):
        head, tail = node("Split", x, parts(shape[axis], shift), axis=axis, outputs=2)
        x = node("Concat", tail, head, axis=axis)
    return x


def onnx_gathering(node: Node, x: Any, shifts: list[int], axes: list[int]) -> Any:
    shape = x.shape
    for shift, axis in zip(shifts, axes):
        x = node("Gather", x, np.roll(np.arange(shape[axis]), shift), axis=axis)
    return x


BENCHMARK = Benchmark(
    workloads=workload([2, 16], shifts=[1], axis=[1])
    | workload([65536, 4], shifts=[1], axis=[1])
    | workload([8, 56, 56, 96], shifts=[-3, -3], axis=[1, 2]),
    numpy={"roll": timed(np.roll), "idiom: join": joining},
    torch={"roll": lambda torch, *args: partial(torch.roll, *args)},
    paddle=lambda paddle, *args: partial(paddle._C_ops.roll, *args),
    onnx={"idiom: join": onnx_joining, "idiom: Gather": onnx_gathering},
)
