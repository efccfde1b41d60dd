"""Valid calls of each member, and calls one step outside a rule."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.numbers import (
    USUAL,
)
from oarlock_conformance.fuzz.parts import (
    MOVED_DTYPES,
    Call,
    Draw,
    one_fault,
    other_dtype,
    position,
    shape,
    values,
)
from oarlock_conformance.fuzz.shapes import any_shape, axis_outside, axis_within


def _data(draw: Draw, sizes: list[int]) -> Any:
    return values(draw, sizes, draw(st.sampled_from(MOVED_DTYPES)))


@st.composite
def _meshgrid(draw: Draw) -> Call:
    fault = one_fault(draw, "none", "one", "matrix", "mixed")
    sizes, dtype = (
        any_shape(draw, 2)[: {"none": 0, "one": 1}.get(fault)],
        draw(st.sampled_from(USUAL)),
    )
    shapes = [[] if each == 1 and draw(st.booleans()) else [each] for each in sizes]
    xs = [values(draw, each, dtype, 100 * n) for n, each in enumerate(shapes)]
    if fault == "matrix":
        xs[position(draw, len(xs))] = values(draw, [2, 1], dtype)
    elif fault == "mixed":
        xs[position(draw, len(xs))] = values(draw, [2], other_dtype(draw, dtype, USUAL))
    return Call({"xs": xs})


@st.composite
def _expand_as(draw: Draw) -> Call:
    fault = one_fault(draw, "rank", "size")
    large = shape(draw, 1, 6) if fault else any_shape(draw)
    own = [1 if draw(st.booleans()) else each for each in large[position(draw, len(large) + 1) :]]
    own = {"rank": [1, *large], "size": [*large[:-1], sum(large[-1:]) + 1]}.get(fault, own)
    args = {"x": _data(draw, own), "y": np.zeros(large, draw(st.sampled_from(USUAL)))}
    return Call(args, graph_attrs={"target_shape": large})


@st.composite
def _flip(draw: Draw) -> Call:
    fault = one_fault(draw, "axis", "twice", "both ends")
    x = _data(draw, any_shape(draw, bool(fault)))
    named = draw(st.permutations(range(x.ndim)))[: position(draw, x.ndim + 1) or bool(fault)]
    axes = [axis - x.ndim * draw(st.booleans()) for axis in named]
    if fault == "both ends":
        return Call(
            {"x": x, "axis": [*named, named[0] - x.ndim]}, natural=np.flip(x, tuple(named)).copy()
        )
    extra = [axis_outside(draw, x.ndim)] if fault == "axis" else axes[-1:] * bool(fault)
    return Call({"x": x, "axis": axes + extra})


@st.composite
def _unstack(draw: Draw) -> Call:
    fault = one_fault(draw, "axis", "axis", "count")
    sizes = [2**20 + 1, 0] if fault == "count" else any_shape(draw, 1)
    axis = 0 if fault == "count" else axis_within(draw, len(sizes))
    if not fault:
        sizes[axis] = min(sizes[axis], 65)  # thousands of results are slow to send
    args = {
        "x": _data(draw, sizes),
        "axis": axis_outside(draw, len(sizes)) if fault == "axis" else axis,
    }
    return Call(args, graph_attrs={"num": sizes[axis]})


calls = {"meshgrid": _meshgrid, "expand_as": _expand_as, "flip": _flip, "unstack": _unstack}
