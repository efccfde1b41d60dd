"""Parts that the strategies of the operators that take rows share."""

from collections.abc import Sequence

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.families import from_either_end
from oarlock_conformance.fuzz.parts import (
    EXCESS,
    INDEX_DTYPES,
    MAX_ITEMS,
    MOVED_DTYPES,
    Call,
    Draw,
    integers,
    one_fault,
    position,
    shape,
    size,
    values,
)
from oarlock_conformance.worker.wire import Tensor

INDEX_FAULTS = ("high", "low", "negative", "dtype", "unused")


def index_into(draw: Draw, sizes: Sequence[int], bound: int, fault: str = "") -> Tensor:
    """Indices on an axis of size `bound`. One may have a fault, if there is any index."""
    dtype = draw(st.sampled_from(INDEX_DTYPES))
    index = integers(draw, sizes, 0, bound, dtype)
    if fault == "dtype":
        return index.astype(draw(st.sampled_from(["int16", "uint8", "float32"])))
    if fault in INDEX_FAULTS and index.size:
        excess = draw(EXCESS) % np.iinfo(dtype).max
        outside = {"low": -bound - 1 - excess, "negative": -1 - position(draw, bound)}
        index.flat[-1 - position(draw, index.size)] = outside.get(fault, bound + excess)
    return index


def index_count(draw: Draw, slice_items: int) -> int:
    """A count of indices that keeps the result small, or else thin."""
    count = size(draw)
    return count if slice_items <= 2 else min(count, max(2, MAX_ITEMS // slice_items))


def along_an_axis(draw: Draw) -> Call:
    """A call of gather or of index_select."""
    fault = one_fault(draw, *INDEX_FAULTS, "axis", "shape", "empty")
    sizes = shape(draw, 1 + (fault == "unused"), 6, items=300)
    axis = position(draw, len(sizes))
    if fault == "unused" or (not fault and len(sizes) > 1 and draw(st.integers(0, 11)) == 11):
        sizes[axis - 1] = 0
    x = values(draw, sizes, draw(st.sampled_from(MOVED_DTYPES)))
    count = 0 if fault == "empty" else index_count(draw, x.size // sizes[axis])
    index_shapes = [[count], [count], [count, 1], []] if count else [[0], [0, 1], [2, 0]]
    if fault == "shape":
        index_shapes = [[count, 2], [1, 2], [count, 1, 1]]
    elif fault == "unused":
        index_shapes = [[count]]
    index = index_into(draw, draw(st.sampled_from(index_shapes)), sizes[axis], fault)

    natural = None
    if fault == "unused":
        natural = np.empty([*sizes[:axis], count, *sizes[axis + 1 :]], x.dtype)
    elif fault == "axis":
        axis = draw(st.sampled_from([len(sizes), len(sizes) + 1, -len(sizes) - 1]))
    args = {"x": x, "index": index, "axis": from_either_end(draw, axis, [sizes])}
    return Call(args, natural=natural)
