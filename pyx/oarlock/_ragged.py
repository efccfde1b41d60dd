"""Ragged batches as people hold them, to and from rows and offsets."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oarlock._core.errors import OperatorError, refusal

Batch = tuple[NDArray[Any], tuple[NDArray[np.int64]]]


def from_sequences(sequences: Iterable[ArrayLike]) -> Batch:
    tensors = [_as_rows(f"sequence {i}", sequence) for i, sequence in enumerate(sequences)]
    # An empty list has no dtype of its own, so it has no say in the batch's.
    filled = {i: tensor for i, tensor in enumerate(tensors) if len(tensor)}
    first = next(iter(filled.values()), tensors[0] if tensors else np.empty((0, 1), np.int64))
    dtype = first.dtype.newbyteorder("=")
    for i, tensor in filled.items():
        if (tensor.dtype.newbyteorder("="), tensor.shape[1:]) != (dtype, first.shape[1:]):
            raise _malformed(
                f"sequence {i} has {tensor.dtype} rows of shape {tensor.shape[1:]}, but the first "
                f"has {first.dtype} rows of shape {first.shape[1:]}"
            )
    rows = np.concatenate([*filled.values()] or [first], dtype=dtype)
    return from_lengths(np.ascontiguousarray(rows), [len(tensor) for tensor in tensors])


def from_lengths(values: ArrayLike, lengths: ArrayLike) -> Batch:
    data, counts = _as_rows("values", values), _as_array("lengths", lengths)
    if counts.ndim != 1 or counts.dtype.kind not in "iu":
        raise _malformed(
            f"lengths must be a sequence of integers, not {counts.dtype} {counts.shape}"
        )
    faulty = np.flatnonzero((counts < 0) | (counts > len(data)))
    if faulty.size:
        raise _malformed(f"lengths[{faulty[0]}] is {counts[faulty[0]]}, of {len(data)} values")
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, dtype=np.int64, out=offsets[1:])
    if offsets[-1] != len(data):
        raise _malformed(f"the lengths add up to {offsets[-1]}, but there are {len(data)} values")
    return data, (offsets,)


def from_arrow(array: Any) -> Batch:
    import pyarrow as pa
    import pyarrow.compute as pc

    kinds = (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list)
    if not isinstance(array, pa.Array | pa.ChunkedArray) or not any(k(array.type) for k in kinds):
        found = getattr(array, "type", type(array).__name__)
        raise _malformed(f"an Arrow list array is needed, not {found}")
    if array.null_count:
        raise _malformed(f"sequence {pc.index(array.is_null(), True)} is null")
    lengths = pc.list_value_length(array).to_numpy()

    values, shape = pc.list_flatten(array), [int(lengths.sum())]
    while not values.null_count and pa.types.is_fixed_size_list(values.type):
        shape.append(values.type.list_size)
        values = pc.list_flatten(values)
    if values.null_count:
        row = pc.index(values.is_null(), True).as_py() // (len(values) // shape[0])
        raise _malformed(f"sequence {np.searchsorted(lengths.cumsum(), row, 'right')} holds a null")
    if pa.types.is_null(values.type):  # the type of lists that are all empty
        values = values.cast(pa.int64())
    if not (pa.types.is_integer(values.type) or pa.types.is_floating(values.type)):
        raise _malformed(f"the lists hold {values.type}, but must hold numbers")
    return from_lengths(values.to_numpy().reshape(shape), lengths)


def to_lists(data: Any, lod: Sequence[Any]) -> list[list[Any]]:
    rows, offsets = _divided(data, lod)
    items = rows.tolist()
    return [items[start:end] for start, end in pairwise(offsets.tolist())]


def to_arrow(data: Any, lod: Sequence[Any]) -> Any:
    import pyarrow as pa

    rows, offsets = _divided(data, lod)
    values = pa.array(rows.astype(rows.dtype.newbyteorder("="), copy=False).reshape(-1))
    for size in reversed(rows.shape[1:]):
        if size == 0:
            raise _malformed(f"Arrow cannot hold rows of shape {rows.shape[1:]}")
        values = pa.FixedSizeListArray.from_arrays(values, size)
    return pa.LargeListArray.from_arrays(offsets, values)


def _divided(data: Any, lod: Sequence[Any]) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """The rows, with those of one item as scalars, and level 0, which must divide them."""
    rows = _as_rows("data", data)
    offsets = _as_array("lod[0]", lod[0] if lod is not None and len(lod) else [])
    if (
        offsets.ndim != 1
        or offsets.dtype.kind not in "iu"
        or offsets[:1].tolist() != [0]
        or offsets[-1] != len(rows)
        or (offsets[1:] < offsets[:-1]).any()
    ):
        raise _malformed(f"lod[0] is {offsets}, but must rise from 0 to the {len(rows)} rows")
    return rows[:, 0] if rows.shape[1:] == (1,) else rows, offsets.astype(np.int64)


def _as_rows(name: str, value: ArrayLike) -> NDArray[Any]:
    tensor = _as_array(name, value)
    if tensor.ndim == 0:
        raise _malformed(f"{name} is {value!r}, but must be a sequence")
    return tensor[:, np.newaxis] if tensor.ndim == 1 else tensor


def _as_array(name: str, value: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise _malformed(f"{name} is not rectangular: {error}") from error
    if array.dtype.hasobject:
        raise _malformed(f"{name} holds None, other objects, or integers past 64 bits")
    return array.astype(np.int64) if array.size == 0 and isinstance(value, Sequence) else array


def _malformed(detail: str) -> OperatorError:
    return refusal("LoDTensor", "call.argument_form", detail)
