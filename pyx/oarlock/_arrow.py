"""Arrow's nested lists, to and from rows and levels of offsets. Importing it imports PyArrow."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from oarlock._core.foreign import library_of
from oarlock._ragged import Batch, Offsets, as_rows, malformed, offsets_of

LISTS = pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType, pa.LargeListViewType


def from_arrow(column: Any) -> Batch:
    values = _storage_of(_as_arrow(column))
    if pa.types.is_null(values.type):  # the type of a column with no lists in it
        values = values.cast(pa.list_(pa.null()))
    if not isinstance(values.type, LISTS):
        advice = ": pass one column" if pa.types.is_struct(values.type) else ""
        raise malformed(f"an Arrow list array is needed, not {values.type}{advice}")

    lod: list[Offsets] = []
    sizes: list[int | None] = []  # of each level's lists, where their type fixes it
    while True:
        if values.null_count:
            raise malformed(_describe_null(lod, pc.index(values.is_null(), True).as_py()))
        if not isinstance(values.type, LISTS):
            break
        lod.append(offsets_of(pc.list_value_length(values).to_numpy()))
        sizes.append(getattr(values.type, "list_size", None))
        values = _storage_of(_flatten(values))

    if pa.types.is_null(values.type):  # the type of lists that are all empty
        values = values.cast(pa.int64())
    if not (pa.types.is_integer(values.type) or pa.types.is_floating(values.type)):
        raise malformed(f"the lists hold {values.type}, but must hold numbers")
    row_shape: list[int] = []
    while len(lod) > 1 and (size := sizes.pop()) is not None:
        row_shape.insert(0, size)
        lod.pop()
    return as_rows("values", values.to_numpy().reshape(lod[-1][-1], *row_shape)), tuple(lod)


def to_arrow(rows: NDArray[Any], lod: Sequence[Offsets]) -> Any:
    try:
        values = pa.array(rows.astype(rows.dtype.newbyteorder("="), copy=False).reshape(-1))
    except pa.ArrowNotImplementedError as error:
        raise malformed(f"Arrow cannot hold {rows.dtype}") from error
    for size in reversed(rows.shape[1:]):
        if size == 0:
            raise malformed(f"Arrow cannot hold rows of shape {rows.shape[1:]}")
        values = pa.FixedSizeListArray.from_arrays(values, size)
    for offsets in reversed(lod):
        values = pa.LargeListArray.from_arrays(offsets, values)
    return values


def _as_arrow(column: Any) -> Any:
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return column
    try:
        if library_of(column) == "awkward":  # which has no C interface
            import awkward

            return awkward.to_arrow(column, extensionarray=False)
        if hasattr(column, "__arrow_c_stream__"):
            return pa.chunked_array(column)
        if hasattr(column, "__arrow_c_array__") or library_of(column) == "pandas":
            return pa.array(column)
    except (ValueError, TypeError, OverflowError, NotImplementedError) as error:
        raise malformed(f"Arrow cannot read the column: {error}") from error
    raise malformed(
        f"an Arrow list array is needed, not {type(column).__name__}: "
        "from_sequences takes lists and arrays"
    )


def _storage_of(values: Any) -> Any:
    is_extension = isinstance(values.type, pa.BaseExtensionType)
    return values.cast(values.type.storage_type) if is_extension else values


def _flatten(lists: Any) -> Any:
    if isinstance(lists, pa.Array):
        return lists.flatten()
    return pa.chunked_array([chunk.flatten() for chunk in lists.chunks], lists.type.value_type)


def _describe_null(lod: Sequence[Offsets], index: int) -> str:
    """`index` counts the entries of the last level's lists, end to end."""
    place = ""
    for offsets in reversed(lod):
        holder = int(np.searchsorted(offsets, index, "right")) - 1
        place, index = f"[{index - offsets[holder]}]{place}", holder
    return f"sequence {index} holds a null at {place}" if place else f"sequence {index} is null"
