"""What the benchmarks of reshape, transpose and their kin share."""

from collections.abc import Callable, Sequence
from typing import Any

from numpy.random import Generator

from oarlock_conformance.bench.inputs import shape_text, small_values
from oarlock_conformance.bench.record import Args, MakeArgs, Prepare


def workload(sizes: Sequence[int], dtype: str = "float32", **others: Any) -> dict[str, MakeArgs]:
    """One tensor `x` and the other arguments, under a name that shows them."""

    def make(rng: Generator, scale: int) -> Args:
        return {"x": small_values(rng, [sizes[0] * scale, *sizes[1:]], dtype), **others}

    shown = [
        f"{name} {shape_text(value) if isinstance(value, list) else value}"
        for name, value in others.items()
    ]
    return {", ".join([f"{dtype} {shape_text(sizes)}", *shown]): make}


def copied(view: Callable[..., Any]) -> Prepare:
    """NumPy's view, made a result of its own."""
    return lambda *args: lambda: view(*args).copy()
