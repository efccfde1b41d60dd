"""Misreadings that ports of the slices, set_value, roll and tile share."""

from typing import Any

import numpy as np

from tools.ops import Function


def integers(entries: Any) -> list[int]:
    return [int(np.asarray(entry).item()) for entry in entries]


def rewriting(function: Function, change: Function, *names: str) -> Function:
    """A port that misreads each entry of these lists."""
    return lambda **args: function(
        **args | {name: [change(entry) for entry in integers(args[name])] for name in names}
    )


def as_int32(entry: int) -> int:
    return (entry + 2**31) % 2**32 - 2**31


def with_sorted_axes(function: Function) -> Function:
    """A port that walks the axes in order, and takes the next bounds for each."""
    return lambda axes, **args: function(axes=sorted(axes), **args)
