"""Rows of a vocabulary, of a large thin table, of boxes and of a small table; and columns."""

from functools import partial

from numpy.random import Generator

from oarlock_conformance.bench.inputs import shape_text, small_values
from oarlock_conformance.bench.record import Args, Benchmark, MakeArgs


def taking(count: int, shape: list[int], axis: int, rng: Generator, scale: int) -> Args:
    index = rng.integers(0, shape[axis], count * scale)
    return {"x": small_values(rng, shape, "float32"), "index": index, "axis": axis}


def workloads(*takes: tuple[int, list[int], int]) -> dict[str, MakeArgs]:
    """Each is a count of indices, the shape of x and the axis."""
    return {
        f"{count} of {shape_text(shape)}, axis {axis}": partial(taking, count, shape, axis)
        for count, shape, axis in takes
    }


BENCHMARK = Benchmark(
    workloads=workloads(
        (4096, [30522, 768], 0),
        (100000, [1000000, 16], 0),
        (1000, [8400, 4], 0),
        (128, [4096, 512], 1),
        (2401, [169, 12], 0),
        (1000000, [1000000], 0),
    ),
    numpy={"take": lambda x, index, axis: partial(x.take, index, axis)},
    torch={
        "index_select": lambda torch, x, index, axis: partial(torch.index_select, x, axis, index)
    },
    paddle=lambda paddle, *args: partial(paddle._C_ops.gather, *args),
    onnx={"Gather": lambda node, x, index, axis: node("Gather", x, index, axis=axis)},
)
