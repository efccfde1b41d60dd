"""Parts that the strategies of related operators share."""

from hypothesis import strategies as st

from oarlock_conformance.cases.rows import RUNGS
from oarlock_conformance.fuzz.parts import SIZES, Draw, other_dtype, position, rung, shape
from oarlock_conformance.worker.wire import Tensor

JOIN_FAULTS = ("no inputs", "dtype", "axis", "rank", "dims")


def joinable(
    draw: Draw, fault: str, dtypes: tuple[str, ...]
) -> tuple[list[list[int]], list[str], int]:
    """The inputs' shapes and dtypes, and an axis that is not negative."""
    base, dtype = shape(draw, 1 + (fault == "dims"), 5, items=60), draw(st.sampled_from(dtypes))
    axis = position(draw, len(base))
    least = 2 if fault in ("dtype", "rank", "dims") else 1
    lengths = draw(st.lists(SIZES, min_size=least, max_size=5))
    if max(base) in RUNGS:
        lengths = [base[axis], 1]
    elif count := rung(draw, RUNGS[:2]):  # of inputs: the last rung is too slow to build
        base, lengths = [1] * len(base), [1] * count
    shapes = [[*base[:axis], length, *base[axis + 1 :]] for length in lengths]
    names, odd = [dtype] * len(shapes), -1 - position(draw, len(shapes))
    if fault == "no inputs":
        return [], [], 0
    if fault == "dtype":
        names[odd] = other_dtype(draw, dtype, dtypes)
    elif fault == "rank":
        shapes[odd].append(1)
    elif fault == "dims":
        shapes[odd][(axis + 1 + position(draw, len(base) - 1)) % len(base)] += 1
    elif fault == "axis":
        axis = draw(st.sampled_from([len(base), len(base) + 1, -len(base) - 1]))
    return shapes, names, axis


def from_either_end(draw: Draw, axis: int, shapes: list[list[int]]) -> int:
    rank = len(shapes[0]) if shapes else 0
    return axis - rank if 0 <= axis < rank and draw(st.booleans()) else axis


def broadcast_shapes(draw: Draw) -> tuple[list[int], list[int]]:
    """A shape, and one of rank 6 at most that it expands to."""
    large = shape(draw, 1, 6)
    kept = large[position(draw, len(large)) :]
    return [1 if draw(st.booleans()) else size for size in kept], large


def narrowed(draw: Draw, fault: str, first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    """The two faults of dtype: one of a pair is int32, or both are."""
    narrow = {"mixed": [draw(st.booleans())], "dtype": [False, True]}.get(fault, [])
    return (
        first.astype("int32") if False in narrow else first,
        second.astype("int32") if True in narrow else second,
    )
