"""A .pdiparams file: the tensors one after another, in the order of their names."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from oarlock_conformance.worker.wire import Tensor, dtype_named

DTYPE_CODES = {
    **{"bool": 0, "int16": 1, "int32": 2, "int64": 3, "float16": 4, "float32": 5, "float64": 6},
    **{"uint8": 20, "int8": 21, "bfloat16": 22, "complex64": 23, "complex128": 24},
}
DTYPE_NAMES = {code: name for name, code in DTYPE_CODES.items()}
# The format's version, the number of LoD levels, the tensor's version, its description's length.
HEADER = "<IQIi"


def write_parameters(path: Path, tensors: Mapping[str, Tensor]) -> None:
    with path.open("wb") as file:
        for _, tensor in sorted(tensors.items()):
            sizes = b"".join(b"\x10" + _varint(size) for size in tensor.shape)
            description = bytes([8, DTYPE_CODES[tensor.dtype.name]]) + sizes
            file.write(struct.pack(HEADER, 0, 0, 0, len(description)) + description)
            file.write(tensor.tobytes())


def read_parameters(path: Path, names: list[str]) -> dict[str, Tensor]:
    """They are mapped, and not read. Raises ValueError for any file but a whole one of so many."""
    content = np.memmap(path, np.uint8, "r") if path.stat().st_size else np.zeros(0, np.uint8)
    position, tensors = 0, {}

    def take(count: int) -> Tensor:
        nonlocal position
        if not 0 <= count <= content.size - position:
            raise ValueError(f"it is cut short, at {name}")
        position += count
        return np.asarray(content[position - count : position])

    for name in sorted(names):
        version, levels = struct.unpack("<IQ", take(12).tobytes())
        if version or levels > 8:
            raise ValueError("it does not hold Paddle's tensors")
        for _ in range(levels):
            take(*struct.unpack("<Q", take(8).tobytes()))
        _, length = struct.unpack("<Ii", take(8).tobytes())
        # Each number follows the tag of its field.
        code, *shape = list(_varints(take(length).tobytes()))[1::2] or [-1]
        if code not in DTYPE_NAMES:
            raise ValueError(f"{name} has a dtype that is not known")
        dtype = dtype_named(DTYPE_NAMES[code])
        tensors[name] = take(math.prod(shape) * dtype.itemsize).view(dtype).reshape(shape)
    if position < content.size:
        raise ValueError(f"it holds more than the model's {len(names)} tensors")
    return tensors


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number >> 7)


def _varints(content: bytes) -> Iterator[int]:
    number = shift = 0
    for byte in content:
        number, shift = number | byte % 128 << shift, shift + 7
        if byte < 128:
            yield number
            number = shift = 0
