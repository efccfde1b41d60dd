"""Valid calls of each member, and calls one step outside a rule."""

from functools import partial

from hypothesis import strategies as st

from oarlock_conformance.fuzz.numbers import (
    ANY,
    NO_NUMBER,
    REAL,
    numbers,
)
from oarlock_conformance.fuzz.parts import (
    Call,
    Draw,
    one_fault,
    position,
)
from oarlock_conformance.fuzz.shapes import any_shape, axis_outside


@st.composite
def _calls(draw: Draw, op: str) -> Call:
    is_logical, has_one = op in ("any", "all"), op.startswith("arg")
    fault = one_fault(draw, "dtype", "axis", *["twice"] * (not has_one))
    sizes, dtype = (
        any_shape(draw),
        draw(st.sampled_from(("bool",) * 12 + ANY if is_logical else REAL)),
    )
    if fault == "dtype":
        dtype = NO_NUMBER
    x, rank = numbers(draw, sizes, dtype, draw(st.sampled_from([3, 99]))), max(len(sizes), 1)
    if is_logical and dtype == "bool" and x.size:  # or all but short lines would give one answer
        x[...] = op == "all"
        x.flat[position(draw, x.size)] = op == "any"
    count = position(draw, 2 if has_one else rank + 1) or bool(fault)
    axes = [
        axis - rank * draw(st.booleans()) for axis in draw(st.permutations(range(rank)))[:count]
    ]
    if fault == "axis":
        axes[-1] = axis_outside(draw, rank)
    axes += axes[:1] * (fault == "twice")
    return Call(
        {
            "x": x,
            "axis": next(iter(axes), None) if has_one else axes,
            "keepdim": draw(st.booleans()),
        }
    )


calls = {op: partial(_calls, op) for op in ("argmax", "argmin", "max", "min", "any", "all")}
