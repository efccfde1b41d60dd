"""Valid calls of each member, and calls one step outside a rule."""

from typing import Any

from hypothesis import strategies as st

from oarlock_conformance.fuzz.numbers import (
    NO_NUMBER,
    REAL,
    fill_value,
    numbers,
)
from oarlock_conformance.fuzz.parts import (
    MOVED_DTYPES,
    Call,
    Draw,
    one_fault,
    position,
    shape,
    values,
)
from oarlock_conformance.fuzz.shapes import any_shape

MODES = ("constant", "reflect", "replicate", "circular")
WIDTHS = st.sampled_from([0, 0, 1, 0, 2, 1, 5])


def _data(draw: Draw, sizes: list[int], fault: str) -> dict[str, Any]:
    dtype = {"dtype": NO_NUMBER, "value": "int32"}.get(fault) or draw(st.sampled_from(REAL))
    x = values(draw, sizes, dtype) if dtype in MOVED_DTYPES else numbers(draw, sizes, dtype, 99)
    return {"x": x, "pad_value": fill_value(draw, dtype, fault != "value")}


@st.composite
def _pad(draw: Draw) -> Call:
    fault = one_fault(draw, "count", "negative", "dtype", "value")
    sizes = any_shape(draw, 1)
    padded = draw(st.sets(st.integers(0, len(sizes) - 1), max_size=1 if max(sizes) > 99 else 3))
    paddings = [draw(WIDTHS) * (axis in padded) for axis in range(len(sizes)) for _ in range(2)]
    if fault == "negative":
        paddings[position(draw, len(paddings))] = -1
    return Call(_data(draw, sizes, fault) | {"paddings": paddings + [0] * (fault == "count")})


@st.composite
def _pad3d(draw: Draw) -> Call:
    fault = one_fault(
        draw, "rank", "count", "mode", "format", "cut", "edge", "whole", "dtype", "value"
    )
    sizes, is_last = shape(draw, 5, 5, items=200), draw(st.booleans())
    mode = {"mode": "edge", "edge": "replicate", "whole": "reflect"}.get(fault) or draw(
        st.sampled_from(MODES)
    )
    axes = [axis - is_last for axis in (4, 3, 2)]
    paddings = [draw(WIDTHS) if max(sizes) < 99 else 0 for _ in range(6)]
    if mode == "reflect":
        paddings = [min(width, sizes[axes[i // 2]] - 1) for i, width in enumerate(paddings)]
    at = position(draw, 6)
    own = sizes[axes[at // 2]]
    if fault in ("cut", "whole"):
        paddings[at] = own if fault == "whole" else -own - 6
    elif draw(st.integers(0, 3)) == 3:
        paddings[at] = -position(draw, own + 1)
    if fault == "edge":
        sizes[axes[at // 2]], paddings = 0, [1] * 6
    args = _data(draw, sizes[fault == "rank" :], fault) | {
        "paddings": paddings + [0] * (fault == "count")
    }
    layout = "NCHW" if fault == "format" else "NDHWC" if is_last else "NCDHW"
    return Call(args | {"mode": mode, "data_format": layout})


calls = {"pad": _pad, "pad3d": _pad3d}
