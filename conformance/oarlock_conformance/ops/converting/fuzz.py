"""Valid calls of each member, and calls one step outside a rule."""

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.numbers import (
    ANY,
    NO_NUMBER,
    numbers,
)
from oarlock_conformance.fuzz.parts import (
    MOVED_DTYPES,
    Call,
    Draw,
    values,
)
from oarlock_conformance.fuzz.shapes import any_shape
from oarlock_conformance.worker.attributes import DTYPE_NUMBERS
from oarlock_conformance.worker.wire import dtype_named


@st.composite
def _assign(draw: Draw) -> Call:
    return Call({"x": values(draw, any_shape(draw), draw(st.sampled_from(MOVED_DTYPES)))})


@st.composite
def _cast(draw: Draw) -> Call:
    own, dtype = draw(st.sampled_from(ANY)), draw(st.sampled_from(ANY))
    sizes, attrs = any_shape(draw), {"in_dtype": DTYPE_NUMBERS[own]}
    if draw(st.integers(0, 23)) == 23:
        return Call(
            {"x": np.ones(sizes, dtype_named(NO_NUMBER)), "dtype": "float32"},
            natural=np.ones(sizes, "float32"),
        )
    x = (
        values(draw, sizes, own)
        if own in MOVED_DTYPES and draw(st.booleans())
        else numbers(draw, sizes, own, 99)
    )
    return Call({"x": x, "dtype": dtype}, graph_attrs=attrs)


calls = {"assign": _assign, "cast": _cast}
