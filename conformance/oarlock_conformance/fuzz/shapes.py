"""Parts that the strategies of reshape, transpose and their kin share."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import INDEX_DTYPES, Draw, position, shape


def any_shape(draw: Draw, least_rank: int = 0, most_rank: int = 6) -> list[int]:
    """Now and then with an empty axis."""
    sizes = shape(draw, least_rank, most_rank)
    if sizes and draw(st.integers(0, 7)) == 7:
        sizes[position(draw, len(sizes))] = 0
    return sizes


def axis_within(draw: Draw, count: int) -> int:
    """One of `count` places, from either end."""
    return position(draw, count) - count * draw(st.booleans())


def axis_outside(draw: Draw, count: int) -> int:
    """It fits 32 bits: a wider one may be refused, in any category, before the operator sees it."""
    beyond = count + draw(st.sampled_from([0, 1, 1000]))
    return -beyond - 1 if draw(st.booleans()) else beyond


def in_any_form(draw: Draw, entries: list[int]) -> Any:
    """As they are, as one array, or with some of them as arrays."""
    form, dtype = draw(st.integers(0, 3)), draw(st.sampled_from(INDEX_DTYPES))
    if any(abs(entry) >= 2**31 for entry in entries):
        form, dtype = min(form, 2), "int64"  # among tensors, Paddle makes int32 of a plain size
    if form == 2:
        return np.array(entries, dtype)
    if form == 3:
        return [np.array([entry], dtype) if draw(st.booleans()) else entry for entry in entries]
    return entries
