"""Other libraries' tensors and columns, where `numpy.asarray` would refuse or misread them.

A library is known by the name of its package, so that none has to be imported.
"""

import reprlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oarlock._core.errors import refusal

MAX_RANK = 64
SEQUENCES = (list, tuple)
LIBRARIES = ("torch", "paddle", "pyarrow", "polars", "pandas", "awkward")
# Floats that NumPy lacks, and that torch, Paddle and ml_dtypes name alike.
NARROW_FLOATS = ("bfloat16", "float8_")


def library_of(value: object) -> str | None:
    for kind in type(value).__mro__[:-1]:
        if (package := str(kind.__module__).partition(".")[0]) in LIBRARIES:
            return package
    return None


def to_array(op: str, name: str, value: Any) -> NDArray[Any]:
    """The value as an ndarray that holds no objects, sharing its memory where the library does."""
    try:
        array = _read(value)
    except (ValueError, TypeError, RuntimeError) as error:
        is_uneven = isinstance(value, SEQUENCES) and isinstance(error, ValueError)
        fault = "is not rectangular" if is_uneven else "cannot be read as an array"
        raise refusal(op, "call.argument_form", f"{name} {fault}: {error}") from error
    if array.dtype.hasobject:
        fault = "holds None, other objects, or integers past 64 bits"
        raise refusal(op, "call.argument_form", f"{name} {fault}: {reprlib.repr(value)}")
    return array


def lod_of(value: Any) -> Any:
    """The LoD of a Paddle tensor, static or eager, and None for anything else."""
    if library_of(value) != "paddle":
        return None
    dense = value.get_tensor() if hasattr(value, "get_tensor") and value.is_dense() else value
    return dense.lod() if hasattr(dense, "lod") else None


def _read(value: Any) -> NDArray[Any]:
    if isinstance(value, SEQUENCES):
        return np.asarray([*map(_read, value)] if _holds_tensors(value) else value)
    library = library_of(value)
    if library == "torch" and hasattr(value, "detach"):
        return _from_torch(value)
    if library == "paddle":
        return _from_paddle(value)
    if library and (nulls := _nulls_of(value, library)) is not None and nulls.any():
        raise ValueError(f"it holds a null at {np.argwhere(nulls)[0].tolist()}")
    return np.asarray(value)


def _holds_tensors(entries: Any) -> bool:
    """Only the first entry is asked, so that a list of numbers costs nothing."""
    for _ in range(MAX_RANK):  # a list may hold itself
        if isinstance(entries, SEQUENCES) and entries:
            entries = entries[0]
        else:
            break
    return library_of(entries) is not None


def _from_torch(tensor: Any) -> NDArray[Any]:
    import torch

    tensor = tensor.detach().resolve_conj().resolve_neg()
    if dtype := _narrow_float(tensor.dtype):
        bits = tensor.view(torch.int16 if tensor.element_size() == 2 else torch.int8)
        return np.asarray(bits).view(dtype)
    return np.asarray(tensor)


def _from_paddle(tensor: Any) -> NDArray[Any]:
    """Paddle gives NumPy the bits of such floats as integers."""
    declared = tensor._dtype() if hasattr(tensor, "_dtype") else getattr(tensor, "dtype", None)
    array, dtype = np.asarray(tensor), _narrow_float(declared)
    return array.view(dtype) if dtype and not array.dtype.hasobject else array


def _narrow_float(dtype: object) -> type[np.generic] | None:
    name = str(dtype).rpartition(".")[2]
    if not name.startswith(NARROW_FLOATS):
        return None
    import ml_dtypes

    return getattr(ml_dtypes, name, None)


def _nulls_of(column: Any, library: str) -> NDArray[np.bool_] | None:
    """NumPy would get each as a NaN. In a pandas column of a NumPy dtype, a NaN is a number."""
    if library == "pandas":
        is_nullable = hasattr(getattr(column, "dtype", None), "na_value")
        return np.asarray(column.isna()) if is_nullable else None
    if not hasattr(column, "is_null"):
        return None
    if library == "polars" and hasattr(getattr(column, "dtype", None), "shape"):  # fixed-size rows
        items = column.reshape((-1,))
        return np.asarray(items.is_null()).reshape(len(column), *column.dtype.shape)
    return np.asarray(column.is_null())
