"""Parts that the strategies of the operators that read values share."""

from collections.abc import Sequence
from typing import Any

import ml_dtypes
import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import Call, Draw, integers, one_fault, position
from oarlock_conformance.fuzz.shapes import any_shape
from oarlock_conformance.worker.wire import Tensor, dtype_named

USUAL = ("float32", "int64", "int32")
WHOLE = ("int32", "int64", "bool", "uint8", "int8", "int16")
REAL = (*USUAL, *USUAL, *WHOLE[2:], "float64", "float16", "bfloat16")
ANY = (*REAL, "complex64", "complex128")
NO_NUMBER = "float8_e5m2"  # no operator reads its values


def numbers(draw: Draw, sizes: Sequence[int], dtype: str, spread: int = 3) -> Tensor:
    """So few that some are equal, and up to three that ports get wrong."""
    kind = dtype_named(dtype)
    low = 0 if kind.kind in "bu" else -(spread // 2) * draw(st.integers(0, 2))
    items = integers(draw, sizes, low, low + (2 if kind.kind == "b" else spread)).astype(kind)
    for item in draw(st.lists(st.sampled_from(_hard(kind)), max_size=3 if items.size else 0)):
        items.flat[-1 - position(draw, items.size)] = item
    return items


def _hard(dtype: np.dtype[Any]) -> list[Any]:
    if dtype.kind == "b" or dtype.name == NO_NUMBER:
        return [1]
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return [limits.max, limits.min, limits.max - 1, limits.max // 128 + 2]
    info = ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]
    edges = [info.max, info.min, info.smallest_subnormal, 1 + info.eps]
    return [0.5, -0.0, np.nan, np.inf, -np.inf, -2.5, *edges, *[1j] * (dtype.kind == "c")]


def broadcasting_shapes(draw: Draw, differ: bool = False) -> list[list[int]]:
    """Two that broadcast, unless they are to `differ`."""
    whole = any_shape(draw)
    shapes = [
        [1 if draw(st.integers(0, 3)) == 3 else size for size in whole[skipped:]]
        for skipped in (0, position(draw, len(whole) + 1) * draw(st.booleans()))
    ]
    if differ:
        shapes = [[*shapes[0], 2], [*shapes[1], draw(st.sampled_from([3, 4, 0]))]]
    return shapes[:: draw(st.sampled_from([1, -1]))]


def pair_call(draw: Draw, dtypes: Sequence[str], refused: str, spread: int = 3) -> Call:
    fault = one_fault(draw, "dtype", "mixed", "shapes")
    dtype = refused if fault == "dtype" else draw(st.sampled_from(dtypes))
    other = ("int64" if dtype == "bool" else "bool") if fault == "mixed" else dtype
    one, another = broadcasting_shapes(draw, fault == "shapes")
    x, y = numbers(draw, one, dtype, spread), numbers(draw, another, other, spread)
    return Call({"x": x, "y": y})


def single_call(draw: Draw, dtypes: Sequence[str], refused: str) -> Call:
    dtype = refused if draw(st.integers(0, 15)) == 15 else draw(st.sampled_from(dtypes))
    return Call({"x": numbers(draw, any_shape(draw), dtype)})


def fill_value(draw: Draw, dtype: str, fits: bool = True) -> Any:
    """One that float32 holds, since a node's attribute may be of that type."""
    if not fits:
        return np.array(np.nan)
    choices = [0, 1, 0.5] + [7, 100.75] * (dtype != "bool") + [-3, -2.5] * (dtype[0] not in "bu")
    value = draw(st.sampled_from(choices + [-0.0, -np.inf] * ("float" in dtype)))
    return np.array(value) if np.isinf(value) else value
