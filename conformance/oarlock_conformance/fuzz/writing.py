"""Parts that the strategies of the operators that write or add by index share."""

from collections.abc import Sequence

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import (
    GRADIENT_DTYPES,
    INDEX_DTYPES,
    MOVED_DTYPES,
    Call,
    Draw,
    integers,
    other_dtype,
    values,
)
from oarlock_conformance.worker.wire import Tensor

DATA_FAULTS = ("mixed", "unsummable")


def terms(draw: Draw, sizes: Sequence[int], dtype: str) -> Tensor:
    """Any partial sum of these is exact, so no order of summation is at fault."""
    if np.dtype(dtype).itemsize > 2:
        return integers(draw, sizes, -100, 101, dtype)
    items = integers(draw, sizes, -1, 2, dtype)
    items.reshape(-1)[100:-100] = 0
    return items


def target_and_source(
    draw: Draw, fault: str, adds: bool, target: Sequence[int], source: Sequence[int]
) -> tuple[Tensor, Tensor]:
    """The data of a call that assigns or `adds`, with either of DATA_FAULTS."""
    if fault == "unsummable":
        return np.zeros(target, "uint8"), np.zeros(source, "uint8")
    dtype = draw(st.sampled_from(GRADIENT_DTYPES + INDEX_DTYPES if adds else MOVED_DTYPES))
    other = other_dtype(draw, dtype, ("float32", "int64")) if fault == "mixed" else dtype
    if adds:
        return terms(draw, target, dtype), terms(draw, source, other)
    return values(draw, target, dtype), values(draw, source, other, start=1001)


def writing(args: dict[str, object], fault: str) -> Call:
    """A backend may add up more dtypes than ours, or pass over an index that it never follows."""
    return Call(args, natural=args["x"] if fault in ("unsummable", "unused") else None)
