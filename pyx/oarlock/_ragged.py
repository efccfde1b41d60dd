"""Ragged batches as people hold them, to and from rows and levels of offsets."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oarlock._core.arguments import as_tensor, join_numbers
from oarlock._core.errors import OperatorError, UnimplementedError, refusal

Offsets = NDArray[np.int64]
Batch = tuple[NDArray[Any], tuple[Offsets, ...]]


def from_sequences(sequences: Iterable[Any], levels: int) -> Batch:
    if not isinstance(levels, int | np.integer) or not 1 <= levels <= 64:
        raise malformed(f"levels is {levels!r}, but must be an integer from 1 to 64")
    entries, lod = _entries_of("sequences", sequences), []
    places: Sequence[object] = range(len(entries))
    for _ in range(levels - 1):
        groups = [_entries_of(f"sequence {at}", entry) for at, entry in zip(places, entries)]
        lod.append(offsets_of([*map(len, groups)]))
        places = [f"{at}[{i}]" for at, group in zip(places, groups) for i in range(len(group))]
        entries = [entry for group in groups for entry in group]
    values, offsets = join_numbers(entries) or _join_tensors(entries, places)
    return as_rows("values", values), (*lod, offsets)


def from_lengths(values: ArrayLike, lengths: ArrayLike) -> Batch:
    data, counts = as_rows("values", values), _as_array("lengths", lengths)
    if counts.ndim != 1 or counts.dtype.kind not in "iu":
        found = f"{counts.dtype} of shape {counts.shape}"
        raise malformed(f"lengths is {found}, but must be a sequence of integers")
    faulty = np.flatnonzero((counts < 0) | (counts > len(data)))
    if faulty.size:
        at = faulty[0]
        raise malformed(f"lengths[{at}] is {counts[at]}, but must be from 0 to {len(data)}")
    offsets = offsets_of(counts)
    if offsets[-1] != len(data):
        raise malformed(f"the lengths add up to {offsets[-1]}, but there are {len(data)} values")
    return data, (offsets,)


def to_lists(data: Any, lod: Sequence[Any]) -> list[list[Any]]:
    rows, levels = divided(data, lod)
    items: list[Any] = rows.tolist()
    for offsets in reversed(levels):
        items = [items[start:end] for start, end in pairwise(offsets.tolist())]
    return items


def divided(data: Any, lod: Sequence[Any]) -> Batch:
    """The rows, with those of one item as scalars, and the levels that divide them.

    Each level counts the sequences of the next, and the last counts rows.
    """
    rows = as_rows("data", data)
    given = [[]] if lod is None or len(lod) == 0 else lod
    levels = [_as_array(f"lod[{i}]", level) for i, level in enumerate(given)]
    if fault := _why_undivided(levels, len(rows)):
        raise malformed(fault)
    rows = rows[:, 0] if rows.shape[1:] == (1,) else rows
    return rows, tuple(level.astype(np.int64) for level in levels)


def merged_lod(
    op: str, xs: Sequence[NDArray[Any]], lods: Sequence[Sequence[Offsets]]
) -> tuple[Offsets, ...]:
    """That of these batches end to end. It has no levels if one of them has none."""
    for n, lod in enumerate(lods, 1):
        if not lod:
            return ()
        if len(lod) != len(lods[0]):
            detail = f"input {n} has {len(lod)} levels of LoD, but input 1 has {len(lods[0])}"
            raise refusal(op, "levels_match", detail, UnimplementedError)
    for n, (x, lod) in enumerate(zip(xs, lods), 1):
        if fault := _why_undivided(lod, len(x)):
            raise refusal(op, "lod_divides", f"in input {n}, {fault}")
    return tuple(offsets_of(np.concatenate([*map(np.diff, levels)])) for levels in zip(*lods))


def offsets_of(lengths: Any) -> Offsets:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def as_rows(name: str, value: ArrayLike) -> NDArray[Any]:
    tensor = _as_sequence(name, value)
    return tensor[:, np.newaxis] if tensor.ndim == 1 else tensor


def malformed(detail: str) -> OperatorError:
    return refusal("LoDTensor", "call.argument_form", detail)


def _entries_of(name: str, value: Any) -> list[Any]:
    if isinstance(value, tuple) and hasattr(value, "lod"):
        raise malformed(f"{name} is a LoDTensor already, but must hold sequences")
    try:
        entries = iter(value)
    except TypeError:
        raise malformed(f"{name} is {value!r}, but must hold sequences") from None
    return list(entries)


def _join_tensors(entries: list[Any], places: Sequence[object]) -> tuple[NDArray[Any], Offsets]:
    tensors = [_as_sequence(f"sequence {at}", entry) for at, entry in zip(places, entries)]
    lengths = [*map(len, tensors)]
    # An empty list has no dtype of its own, so it has no say in the batch's.
    filled = {at: tensor for at, tensor, length in zip(places, tensors, lengths) if length}
    if len({(tensor.dtype, tensor.shape[1:]) for tensor in filled.values()}) > 1:
        filled = {at: as_rows("sequence", tensor) for at, tensor in filled.items()}
        _check_alike(filled)
    pieces = [*filled.values()] or tensors[:1]
    values = np.concatenate(pieces, dtype=pieces[0].dtype.newbyteorder("="))
    return np.ascontiguousarray(values), offsets_of(lengths)


def _check_alike(tensors: dict[object, NDArray[Any]]) -> None:
    (first_at, first), *others = tensors.items()
    kind = first.dtype.newbyteorder("="), first.shape[1:]
    for at, tensor in others:
        if (tensor.dtype.newbyteorder("="), tensor.shape[1:]) != kind:
            raise malformed(
                f"sequence {at} has {tensor.dtype} rows of shape {tensor.shape[1:]}, but sequence "
                f"{first_at} has {first.dtype} rows of shape {first.shape[1:]}"
            )


def _why_undivided(levels: Sequence[NDArray[Any]], rows: int) -> str | None:
    count, counted = rows, "rows"
    for i, level in reversed([*enumerate(levels)]):
        if not _divides(level, count):
            return f"lod[{i}] is {level}, but must rise from 0 to the {count} {counted}"
        count, counted = len(level) - 1, f"sequences of lod[{i}]"
    return None


def _divides(offsets: NDArray[Any], count: int) -> bool:
    return bool(
        offsets.ndim == 1
        and offsets.dtype.kind in "iu"
        and offsets[:1].tolist() == [0]
        and offsets[-1] == count
        and (offsets[1:] >= offsets[:-1]).all()
    )


def _as_sequence(name: str, value: ArrayLike) -> NDArray[Any]:
    tensor = _as_array(name, value)
    if tensor.ndim == 0:
        raise malformed(f"{name} is {value!r}, but must be a sequence")
    return tensor


def _as_array(name: str, value: ArrayLike) -> NDArray[Any]:
    array = as_tensor("LoDTensor", name, value)
    return array.astype(np.int64) if array.size == 0 and isinstance(value, Sequence) else array
