"""A tensor that a graph node holds in its attributes, as a flat list of numbers and a shape."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oarlock._core.errors import refusal

MAX_RANK = 32  # which every release of NumPy allows


def constant_tensor(
    op: str, values: NDArray[Any], shape: list[int], dtype: np.dtype[Any]
) -> NDArray[Any]:
    """Floats round, and a fraction is cut off for an integer dtype."""
    if not (_is_real(values.dtype) and _is_real(dtype)) and not (
        dtype.kind == "c" and (_is_real(values.dtype) or values.dtype.kind == "c")
    ):
        raise refusal(op, "call.argument_form", f"a value is {values.dtype}, but x is {dtype}")
    is_shape = len(shape) <= MAX_RANK and all(size > 0 for size in shape)
    if not is_shape or values.ndim != 1 or len(values) != math.prod(shape):
        detail = f"shape is {shape}, but values, which must list its items, has {values.shape}"
        raise refusal(op, "call.argument_form", detail)
    with np.errstate(over="ignore", invalid="ignore"):
        if dtype.kind in "iu":
            for extreme in (values.min().item(), values.max().item()):
                if not np.iinfo(dtype).min - 1 < extreme < np.iinfo(dtype).max + 1:
                    detail = f"a value is {extreme}, but x is {dtype}"
                    raise refusal(op, "call.argument_form", detail)
        return values.astype(dtype).reshape(shape)


def _is_real(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "biuf" or dtype.name == "bfloat16"
