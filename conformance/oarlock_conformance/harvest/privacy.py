"""Replaces what a call's indices and bounds would tell of the model's input or its parameters."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from oarlock_conformance.cases.records import own_arguments
from oarlock_conformance.harvest.calls import Call
from oarlock_conformance.worker.wire import Tensor
from oarlock_reference.catalogue import OPERATORS


def anonymised(call: Call) -> Call:
    """The call must be valid. It is used up: bounds that are tensors are changed in place."""
    operator, args = OPERATORS[call.op], own_arguments(call.op, call.args)
    meant = {each.meaning: name for name, each in operator.arguments.items() if name in args}
    if "start" in meant:
        x, axes = args[operator.main_argument], args[operator.having("axis")[0]]
        _move_windows(x.shape, axes, args[meant["start"]], args[meant["end"]])
    changed: dict[str, Tensor | list[Tensor]] = {}
    if "shift" in meant and isinstance(shifts := args[meant["shift"]], np.ndarray):
        changed[meant["shift"]] = np.sign(shifts)
    for name in operator.having("scalar"):  # a fill value may be computed from the model's data
        if (
            name in operator.meaning("fill")
            and np.ndim(args.get(name, 0))
            and call.function == call.op
        ):
            changed[name] = np.ones_like(args[name])
    for name in operator.having("mask"):
        changed[name] = next(_generated_by_axis([args[name]], []))
    for name in operator.having("index"):
        if not operator.indexed_sizes or call.function == "run_op":
            raise NotImplementedError(f"its {name} cannot be replaced, and needs --real-indices")
        padding = int(args[meant["padding"]]) if "padding" in meant else -1
        sizes = operator.indexed_sizes(args)
        if isinstance(args[name], list):
            changed[name] = [*_generated_by_axis(args[name], sizes)]
        else:
            changed[name] = generated_index(args[name], sizes, None if padding == -1 else padding)
    return call._replace(args=call.args | changed)


def _generated_by_axis(indices: list[Tensor], sizes: Sequence[int]) -> Iterator[Tensor]:
    """A mask keeps only the number of items that it has set."""
    for index in indices:
        if index.dtype == bool:
            yield np.random.default_rng(0).permutation(np.sort(index, None)).reshape(index.shape)
        else:
            yield generated_index(index, sizes[:1], None)
        sizes = sizes[index.ndim if index.dtype == bool else 1 :]


def generated_index(real: Tensor, sizes: Sequence[int], padding: int | None) -> Tensor:
    """One that follows only from the places of the padding, and how often entries repeat.

    It keeps the number of entries of each sign, and stays sorted if it was. Where there are enough
    entries it holds both ends of the axis.
    """
    if not real.size or not all(sizes):
        return np.zeros_like(real)
    entries = real.reshape(-1, len(sizes)).astype(np.int64)
    is_open = entries[:, 0] != padding if padding is not None else np.ones(len(entries), bool)
    # An entry that the operator never follows may hold anything.
    opened = np.clip(entries[is_open], np.negative(sizes), np.subtract(sizes, 1))
    random, parts = np.random.default_rng(0), []
    for signs in np.unique(opened < 0, axis=0):
        alike = opened[((opened < 0) == signs).all(axis=1)]
        counts = -np.sort(-np.unique(alike, axis=0, return_counts=True)[1])
        places = _distinct_places(random, math.prod(sizes), len(counts), padding)
        chosen = np.stack(np.unravel_index(places, sizes), axis=1) - signs * np.array(sizes)
        parts.append(np.repeat(chosen, counts, axis=0))
    if parts:
        generated = random.permutation(np.concatenate(parts))
        is_sorted = len(sizes) == 1 and (np.diff(opened[:, 0]) >= 0).all()
        entries[is_open] = np.sort(generated, axis=0) if is_sorted else generated
    return entries.reshape(real.shape).astype(real.dtype)


def _distinct_places(random: Any, size: int, count: int, padding: int | None) -> Tensor:
    skipped = padding if padding is not None and 0 <= padding < size else size
    size -= skipped < size
    ends = [size - 1, 0][: min(count, size)]
    inner = 1 + random.choice(max(size - 2, 0), count - len(ends), replace=False)
    places: Tensor = random.permutation(np.concatenate([ends, inner]).astype(np.int64))
    return places + (places >= skipped)


def _move_windows(shape: Sequence[int], axes: Any, starts: Any, ends: Any) -> None:
    """A slice that lies inside its axis, as x[i] does, moves to the middle and keeps its length."""
    starts, ends = (
        [*bounds.reshape(-1, 1)] if isinstance(bounds, np.ndarray) else bounds
        for bounds in (starts, ends)
    )
    for axis, start, end in zip(axes, starts, ends):
        if not (isinstance(start, np.ndarray) and isinstance(end, np.ndarray)):
            continue  # the other then follows from the result's shape
        size, first, last = shape[axis], start.item(), end.item()
        low, high = sorted([first % size, last % size]) if size else (0, 0)
        is_inside = low > 0 and (first < 0) == (last < 0) and max(abs(first), abs(last)) < size
        if is_inside:
            shift = (size - (high - low)) // 2 - low
            start[...], end[...] = first + shift, last + shift
