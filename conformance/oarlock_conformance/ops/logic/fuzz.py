"""Valid calls of each member, and calls one step outside a rule."""

from functools import partial

from hypothesis import strategies as st

from oarlock_conformance.fuzz.numbers import (
    ANY,
    NO_NUMBER,
    WHOLE,
    pair_call,
    single_call,
)

LOGICAL = ("bool",) * 8 + ANY
calls = {
    **{
        f"logical_{how}": partial(st.composite(pair_call), LOGICAL, NO_NUMBER)
        for how in ("and", "or", "xor")
    },
    **{
        f"bitwise_{how}": partial(st.composite(pair_call), WHOLE, "float32", 99)
        for how in ("and", "or", "xor")
    },
    "logical_not": partial(st.composite(single_call), LOGICAL, NO_NUMBER),
    "bitwise_not": partial(st.composite(single_call), WHOLE, "float32"),
    "isnan": partial(st.composite(single_call), ANY, NO_NUMBER),
}
