"""What the sequence operators share: a batch is rows, and levels of offsets that divide them."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from oarlock_reference.spec.arguments import Tensor, as_integers, as_list
from oarlock_reference.spec.rules import Rule

Ragged = tuple[Tensor, tuple[Tensor, ...]]


class Batch(NamedTuple):
    data: Tensor
    lod: list[list[int]]
    held: list[Any]  # the caller's own arrays, which `out` may not overlap


def as_batch(
    op: str, x: Any, read_data: Callable[[str, str, Any], Tensor], name: str = "x"
) -> Batch:
    """A pair is data and a LoD. Anything else is data with no levels."""
    data, given_lod = x if isinstance(x, tuple) and len(x) == 2 else (x, None)
    data = read_data(op, name, data)
    levels = _as_levels(op, given_lod)
    lod = [as_integers(op, f"lod[{i}]", level) for i, level in enumerate(levels)]
    return Batch(data, lod, [data, *levels])


def _as_levels(op: str, lod: Any) -> list[Any]:
    if lod is None:
        return []
    if isinstance(lod, np.ndarray) and lod.ndim:
        return list(lod if lod.size else lod[:1])  # empty levels may be countless, and are alike
    return as_list(op, "lod", lod)


def check_offsets(rule: Rule, lod: list[list[int]], level: int) -> None:
    offsets = lod[level]
    if not offsets or offsets[0] != 0:
        raise rule.broken(f"lod[{level}] must start at 0, and starts as {offsets[:3]}")
    for i, (start, end) in enumerate(pairwise(offsets)):
        if end < start:
            raise rule.broken(f"lod[{level}] falls from {start} to {end} after position {i}")


def check_rows(rule: Rule, data: Tensor, lod: list[list[int]], level: int) -> None:
    if len(data) != lod[level][-1]:
        raise rule.broken(f"x has {len(data)} rows, but lod[{level}] ends at {lod[level][-1]}")


def ragged(data: Tensor, lod: Sequence[Sequence[int]]) -> Ragged:
    return data, tuple(np.array(level, np.int64) for level in lod)
