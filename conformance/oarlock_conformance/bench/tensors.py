"""Workloads that are only tensors of given shapes, and some constants."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from numpy.random import Generator

from oarlock_conformance.bench.inputs import shape_text
from oarlock_conformance.bench.record import Args, MakeArgs, Prepare
from oarlock_conformance.worker.wire import dtype_named


class Drawn(NamedTuple):
    """A random tensor. Floats seldom tie, and `share` of the bools are true."""

    shape: Sequence[int]
    dtype: str = "float32"
    share: float = 0.5
    is_batch: bool = True  # so that its first size grows with the scale

    def made(self, rng: Generator, scale: int) -> Any:
        shape = [
            size * (scale if self.is_batch and not axis else 1)
            for axis, size in enumerate(self.shape)
        ]
        if "int" in self.dtype:
            return rng.integers(0, 1000, shape).astype(self.dtype)
        numbers = rng.random(shape, "float32")
        return (
            numbers < self.share
            if self.dtype == "bool"
            else numbers.astype(dtype_named(self.dtype))
        )

    def __str__(self) -> str:
        return f"{self.dtype} {shape_text(self.shape)}" + f" {self.share:.0%}" * (self.share != 0.5)


def workloads(*calls: Args) -> dict[str, MakeArgs]:
    def made(args: Args, rng: Generator, scale: int) -> Args:
        def value(each: Any) -> Any:
            if isinstance(each, list):
                return [*map(value, each)]
            return each.made(rng, scale) if isinstance(each, Drawn) else each

        return {name: value(each) for name, each in args.items()}

    def text(value: Any) -> str:
        return f"[{','.join(map(text, value))}]" if isinstance(value, list) else str(value)

    names = (", ".join(map(text, args.values())) for args in calls)
    return {name: partial(made, args) for name, args in zip(names, calls)}


def in_torch(name: str) -> dict[str, Prepare]:
    """For a function that takes our arguments as they are."""
    return {name: lambda torch, *args: partial(getattr(torch, name), *args)}


def in_paddle(name: str, *more: Any) -> Prepare:
    return lambda paddle, *args: partial(getattr(paddle._C_ops, name), *args, *more)


def in_onnx(name: str, **attributes: Any) -> dict[str, Any]:
    return {name: lambda node, *args: node(name, *args, **attributes)}
