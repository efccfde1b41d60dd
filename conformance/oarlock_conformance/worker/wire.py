"""Values as JSON, exact to the bit. docs/protocol.md is the specification."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oarlock_conformance.worker.layouts import LAYOUTS, new_buffer, placed_in

Tensor = NDArray[Any]
Tensors = tuple[Tensor, ...]

PROTOCOL = 1
FLOAT8 = ("float8_e4m3fn", "float8_e5m2")
NARROW_FLOATS = ("bfloat16", *FLOAT8)  # which NumPy has from ml_dtypes
DTYPES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "bfloat16", "float32", "float64", "complex64", "complex128", *FLOAT8),
)
PADDLE_DTYPES = tuple(
    each for each in DTYPES if each not in ("uint16", "uint32", "uint64", *FLOAT8)
)
SAFE_INTEGER = 2**53 - 1  # JavaScript rounds larger numbers as it parses them
MAX_TENSOR_BYTES = 2**24  # no case has more, and a wrong result of gigabytes must not be copied


def encode(value: Any) -> Any:
    """What has no JSON form becomes its repr, so that a report can still show it."""
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, (int, np.integer)):
        return int(value) if abs(int(value)) <= SAFE_INTEGER else {"int": str(value)}
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    if isinstance(value, list):
        return [*value] if _are_small_ints(value) else [encode(entry) for entry in value]
    if isinstance(value, tuple):
        return {"tuple": [encode(entry) for entry in value]}
    if isinstance(value, dict):
        return {"map": {str(key): encode(entry) for key, entry in value.items()}}
    if hasattr(value, "__array__"):
        tensor = np.asarray(value)
        if tensor.nbytes > MAX_TENSOR_BYTES:
            return f"{tensor.dtype}{list(tensor.shape)}, too large to send"
        if (name := _name_of(tensor.dtype)) in DTYPES:
            data = tensor.astype(tensor.dtype.newbyteorder("<"), copy=False).tobytes()
            return {"dtype": name, "shape": encode([*tensor.shape]), "hex": data.hex()}
    return repr(value)


def _are_small_ints(values: list[Any]) -> bool:
    """Such a list stands for itself. A LoD may have many thousands of them."""
    return set(map(type, values)) == {int} and max(map(abs, values)) <= SAFE_INTEGER


@cache
def _name_of(dtype: np.dtype[Any]) -> str:
    return dtype.name  # NumPy works it out anew each time


def decode(value: Any, objects: dict[Any, Any] | None = None) -> Any:
    """Raises ValueError, TypeError or KeyError for what is not a value.

    Tensors with the same `object` number become one array, and those `within` the same buffer share
    it. `objects` remembers both.
    """
    objects = {} if objects is None else objects
    if isinstance(value, list):
        return [*value] if _are_small_ints(value) else [decode(entry, objects) for entry in value]
    if not isinstance(value, dict):
        return value
    if "int" in value:
        return int(value["int"], 10)
    if "tuple" in value:
        return tuple(decode(list(value["tuple"]), objects))
    if "map" in value:
        return {key: decode(entry, objects) for key, entry in dict(value["map"]).items()}
    tensor = _tensor(value)
    if within := value.get("within"):
        if (key := ("buffer", within["buffer"])) not in objects:
            objects[key] = new_buffer(within["size"], tensor.dtype)
        tensor = placed_in(objects[key], within["offset"], tensor)
    return objects.setdefault(value["object"], tensor) if "object" in value else tensor


def tensors_in(value: Any) -> Iterator[dict[str, Any]]:
    """Those of a value that is still encoded."""
    if isinstance(value, dict) and isinstance(value.get("hex"), str):
        yield value
    elif isinstance(value, (dict, list)):
        for entry in value.values() if isinstance(value, dict) else value:
            if isinstance(entry, (dict, list)):
                yield from tensors_in(entry)


def is_ragged(value: Any) -> bool:
    """Whether it is a pair of data and LoD."""
    is_pair = isinstance(value, tuple) and len(value) == 2
    return is_pair and isinstance(value[0], np.ndarray) and isinstance(value[1], (list, tuple))


def has_lod(value: Any) -> bool:
    """Whether there is such a pair anywhere in a value that is decoded."""
    if isinstance(value, dict):
        value = [*value.values()]
    return is_ragged(value) or (isinstance(value, list) and any(map(has_lod, value)))


def arrays_in(value: Any, with_lod: bool = True) -> list[Tensor]:
    """Those of a value that is decoded. The levels of a LoD may be arrays too."""
    if isinstance(value, dict):
        value = [*value.values()]
    if not with_lod and is_ragged(value):
        return [value[0]]
    if isinstance(value, (list, tuple)):
        return [array for entry in value for array in arrays_in(entry, with_lod)]
    return [value] if isinstance(value, np.ndarray) else []


@cache
def dtype_named(name: str) -> np.dtype[Any]:
    if name not in DTYPES:
        raise ValueError(f"unknown dtype {name!r}")
    if name in NARROW_FLOATS:
        try:
            import_module("ml_dtypes")  # it teaches NumPy the name
        except ModuleNotFoundError:
            raise NotImplementedError(f"{name} needs ml_dtypes in the backend's Python") from None
    return np.dtype(name)


def _tensor(value: dict[str, Any]) -> Tensor:
    dtype, shape = dtype_named(value["dtype"]), decode(value["shape"])
    if not isinstance(shape, list) or not all(type(size) is int and size >= 0 for size in shape):
        raise ValueError("a shape is a list of sizes")
    items = np.frombuffer(bytes.fromhex(value["hex"]), dtype.newbyteorder("<")).astype(dtype)
    if value.get("cycle"):
        items = cycled(items, math.prod(shape))
    return LAYOUTS[value.get("layout", "contiguous")](items.reshape(shape))


def cycled(items: Tensor, count: int) -> Tensor:
    """The items over and over, `count` in all."""
    return np.tile(items, -(-count // max(items.size, 1)))[:count]
