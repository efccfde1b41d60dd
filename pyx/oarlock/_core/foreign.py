"""Other libraries' tensors and columns, where `numpy.asarray` would refuse or misread them.

A library is known by the name of its package, so that none has to be imported.
"""

import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oarlock._core.errors import refusal

MAX_RANK = 64
SEQUENCES = (list, tuple)
LIBRARIES = ("torch", "paddle", "pyarrow", "polars", "pandas", "awkward")
# Floats that NumPy lacks, and that torch, Paddle and ml_dtypes name alike.
NARROW_FLOATS = ("bfloat16", "float8_")
PLAIN_NUMBERS = {int, float, bool, complex}


class UnfitError(Exception):
    """The value has no array that means the same. The message continues the argument's name."""


def library_of(value: object) -> str | None:
    for kind in type(value).__mro__[:-1]:
        if (package := str(kind.__module__).partition(".")[0]) in LIBRARIES:
            return package
    return None


def to_array(op: str, name: str, value: Any, is_plain: bool = False) -> NDArray[Any]:
    """The value as an ndarray that holds no objects, sharing its memory where the library does.

    `is_plain` promises lists of Python numbers that NumPy reads exactly.
    """
    try:
        array = np.asarray(value) if is_plain else _read(value)
    except UnfitError as error:
        raise refusal(op, "call.argument_form", f"{name} {error}") from None
    except (ValueError, TypeError, RuntimeError, BufferError) as error:
        is_uneven = isinstance(value, SEQUENCES) and isinstance(error, ValueError)
        fault = "is not rectangular" if is_uneven else "cannot be read as an array"
        raise refusal(op, "call.argument_form", f"{name} {fault}: {error}") from error
    if array.dtype.hasobject:
        fault = "holds None, other objects, or integers past 64 bits"
        raise refusal(op, "call.argument_form", f"{name} {fault}: {reprlib.repr(value)}")
    return array


def is_tensor(value: Any) -> bool:
    return hasattr(value, "__array__") or hasattr(value, "__dlpack__")


def is_ragged(value: Any) -> bool:
    """A LoDTensor, or the plain pair of an array and its levels that stands in for one."""
    if not isinstance(value, tuple) or len(value) != 2:
        return False
    data, lod = value
    has_levels = isinstance(lod, SEQUENCES) and lod and isinstance(lod[0], (*SEQUENCES, np.ndarray))
    return hasattr(value, "lod") or bool(isinstance(data, np.ndarray) and has_levels)


def masked_items(array: NDArray[Any]) -> NDArray[np.bool_]:
    """A flag for each item of a masked array, or one False. A record has a flag for each field."""
    mask = np.asarray(getattr(array, "_mask", False))
    flags: NDArray[np.bool_] = mask != np.zeros((), mask.dtype)
    return flags


def lod_of(value: Any) -> Any:
    """The LoD of a Paddle tensor, static or eager, and None for anything else."""
    if library_of(value) != "paddle":
        return None
    dense = _dense_tensor(value)
    return dense.lod() if hasattr(dense, "lod") else None


def _read(value: Any, place: tuple[int, ...] = ()) -> NDArray[Any]:
    """`place` is where the value lies within the argument."""
    if is_ragged(value):
        raise UnfitError("is a LoDTensor, but must be a plain tensor: pass its `data`")
    if isinstance(value, SEQUENCES):
        return _from_entries(value, place)
    if type(value) is np.ndarray:
        return value
    if isinstance(value, np.ndarray):
        _refuse_first(masked_items(value), "a masked item", place)
        return np.asarray(value)
    library = library_of(value)
    if library == "torch" and hasattr(value, "detach"):
        return _from_torch(value)
    if library == "paddle":
        return _from_paddle(value)
    if library and (columns := _columns_of(value, library)):
        return _from_frame(columns, place)
    if library and (nulls := _nulls_of(value, library)) is not None:
        _refuse_first(nulls, "a null", place)
    if is_tensor(value) and not hasattr(value, "__array__"):
        return np.from_dlpack(value)
    return np.asarray(value)


def _refuse_first(flags: NDArray[np.bool_], what: str, place: tuple[int, ...]) -> None:
    if flags.any():
        raise UnfitError(f"holds {what} at {[*place, *np.argwhere(flags)[0].tolist()]}")


def _from_entries(entries: Sequence[Any], place: tuple[int, ...]) -> NDArray[Any]:
    if len(place) >= MAX_RANK:  # a list may hold itself
        raise UnfitError(f"is nested more than {MAX_RANK} deep")
    kinds = set(map(type, entries))
    if not all(kind in PLAIN_NUMBERS or issubclass(kind, np.generic) for kind in kinds):
        entries = [_read(entry, (*place, i)) for i, entry in enumerate(entries)]
    return _joined(entries)


def _joined(parts: Sequence[Any]) -> NDArray[Any]:
    """NumPy would round large integers that stand beside floats, or uint64 beside int64."""
    array = np.asarray(parts)
    if array.dtype not in (np.float64, np.complex128) or not (np.abs(array) >= 2.0**53).any():
        return array
    parts = [np.asarray(part) for part in parts]
    integers = [part for part in parts if part.dtype.kind in "biu"]
    if len(integers) == len(parts):
        if all(part.min() >= 0 for part in parts):
            return np.asarray([part.astype(np.uint64) for part in parts])
        if all(int(part.max()) < 2**63 for part in parts):
            return np.asarray([part.astype(np.int64) for part in parts])
        raise UnfitError("holds integers that fit neither int64 nor uint64")
    for integer in (item for part in integers for item in part.ravel().tolist()):
        if float(integer) != integer:
            raise UnfitError(f"holds floats, and the integer {integer}, which no float equals")
    return array


def _from_torch(tensor: Any) -> NDArray[Any]:
    import torch

    tensor = tensor.detach().resolve_conj().resolve_neg()
    if dtype := _narrow_float(tensor.dtype):
        bits = tensor.view(torch.int16 if tensor.element_size() == 2 else torch.int8)
        return np.asarray(bits).view(dtype)
    return np.asarray(tensor)


def _dense_tensor(tensor: Any) -> Any:
    return tensor.get_tensor() if hasattr(tensor, "get_tensor") and tensor.is_dense() else tensor


def _from_paddle(tensor: Any) -> NDArray[Any]:
    """Paddle gives NumPy the bits of such floats as integers."""
    dense = _dense_tensor(tensor)  # an eager tensor's own `dtype` calls uint16 bfloat16
    dtype = _narrow_float(dense._dtype()) if hasattr(dense, "_dtype") else None
    array = np.asarray(tensor)
    return array.view(dtype) if dtype and not array.dtype.hasobject else array


def _narrow_float(dtype: object) -> type[np.generic] | None:
    name = str(dtype).rpartition(".")[2]
    if not name.startswith(NARROW_FLOATS):
        return None
    import ml_dtypes

    return getattr(ml_dtypes, name, None)


def _columns_of(frame: Any, library: str) -> list[Any]:
    """Those of a frame, a table or a record batch. Anything else has none."""
    if library == "pandas":
        return [column for _, column in frame.items()] if getattr(frame, "ndim", 0) == 2 else []
    if library == "polars":
        return list(frame.get_columns()) if hasattr(frame, "get_columns") else []
    return list(getattr(frame, "columns", [])) if library == "pyarrow" else []


def _from_frame(columns: list[Any], place: tuple[int, ...]) -> NDArray[Any]:
    for number, column in enumerate(columns):
        nulls = _nulls_of(column, str(library_of(column)))
        if nulls is not None and nulls.any():
            raise UnfitError(f"holds a null at {[*place, int(np.argwhere(nulls)[0, 0]), number]}")
    return _joined([np.asarray(column) for column in columns]).swapaxes(0, 1)


def _nulls_of(column: Any, library: str) -> NDArray[np.bool_] | None:
    """NumPy would get each as a NaN. In a pandas column of a NumPy dtype, a NaN is a number."""
    if library == "pandas":
        dtype = getattr(column, "dtype", None)
        is_nullable = hasattr(dtype, "na_value") and not _has_nan_for_null(dtype)
        return np.asarray(column.isna()) if is_nullable else None
    if not hasattr(column, "is_null"):
        return None
    if library == "polars" and hasattr(getattr(column, "dtype", None), "shape"):  # fixed-size rows
        items = column.reshape((-1,))
        return np.asarray(items.is_null()).reshape(len(column), *column.dtype.shape)
    return np.asarray(column.is_null())


def _has_nan_for_null(dtype: Any) -> bool:
    """A pandas dtype that only wraps NumPy's floats, as that of `Series.array` does."""
    return dtype.kind in "fc" and isinstance(dtype.na_value, float)
