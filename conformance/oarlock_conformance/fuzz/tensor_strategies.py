"""For the tensor operators and their gradients: valid calls, and calls one step outside a rule."""

from itertools import accumulate
from typing import Any

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import (
    EXCESS,
    FLOAT_DTYPES,
    INDEX_DTYPES,
    OWED_DTYPES,
    SIZES,
    Call,
    Draw,
    integers,
    one_fault,
    other_dtype,
    position,
    resized,
    shape,
    values,
)


@st.composite
def gather_tree(draw: Draw) -> Call:
    fault = one_fault(draw, "high", "low", "empty", "no parents", "rank", "dtype", "shape", "mixed")
    sizes, dtype = shape(draw, 3, 3), draw(st.sampled_from(INDEX_DTYPES))
    if fault in ("high", "low"):
        sizes[0] += 1  # a parent is followed only from a second step
    ids, parents = values(draw, sizes, dtype), integers(draw, sizes, 0, sizes[2], dtype)
    natural = None
    if fault in ("high", "low"):
        # It may land where no beam passes, and then the call is valid.
        excess = draw(EXCESS) % np.iinfo(dtype).max
        spot = -1 - position(draw, parents[1:].size)
        parents.flat[spot] = sizes[2] + excess if fault == "high" else -1 - excess
    elif fault == "empty":
        axis = position(draw, 3)
        ids, parents = (tensor.take([], axis) for tensor in (ids, parents))
    elif fault == "no parents":
        parents = parents[:0]
    elif fault == "rank":
        ids, parents = (ids[0], parents[0]) if draw(st.booleans()) else (ids[None], parents[None])
    elif fault == "dtype":
        ids = natural = np.zeros(sizes, "float32")
        parents = parents.astype("float32")
    elif fault == "shape":
        parents = np.zeros(resized(draw, sizes), dtype)
    elif fault == "mixed":
        parents = parents.astype(other_dtype(draw, dtype, INDEX_DTYPES))
    return Call({"ids": ids, "parents": parents}, natural=natural)


@st.composite
def sequence_enumerate(draw: Draw) -> Call:
    fault = one_fault(
        draw, "short", "long", "pad", "dtype", "no lod", "offsets", "rows", "rank", "width"
    )
    offsets = [0, *accumulate(draw(st.lists(SIZES | st.just(0), min_size=1, max_size=5)))]
    rows, lod, natural = offsets[-1], [offsets], None
    data = values(draw, [rows, 1], draw(st.sampled_from(INDEX_DTYPES)))
    window, pad = 1 + draw(SIZES), draw(st.integers(-(2**31), 2**31 - 1))
    if fault == "short":
        window = draw(st.integers(-2, 1))
    elif fault == "long":  # on no rows, so that a backend which takes it needs no memory
        data, lod, window = data[:0], [[0, 0]], window + draw(st.sampled_from([2**31 - 2, 2**32]))
        natural = np.empty((0, window), data.dtype), lod
    elif fault == "pad":  # with int32 ids, which cannot hold it
        data, lod = np.ones((1, 1), "int32"), [[0, 1]]
        pad = draw(st.sampled_from([2**31, -(2**31) - 1, 2**32 + 7]))
    elif fault == "dtype":
        data, pad = np.zeros((rows, 1), "float32"), 0
        natural = np.zeros((rows, window), "float32"), lod
    elif fault == "no lod":
        lod = []
    elif fault == "offsets":
        offsets.insert(position(draw, len(offsets)), draw(st.sampled_from([-1, rows + 1])))
    elif fault == "rows":
        lod.append([*offsets])  # a last level that is right, since Paddle looks at it early
        lod[0] = [0, len(offsets) - 1] if len(offsets) - 1 != rows else [0, rows + 1]
    elif fault == "rank":
        data = data[:, 0] if draw(st.booleans()) else data[..., None]
    elif fault == "width":
        data = data.repeat(2, 1)
    elif rows and draw(st.booleans()):
        lod.append(list(range(rows + 1)))
    return Call({"x": (data, lod), "win_size": window, "pad_value": pad}, natural=natural)


def _broadcast(draw: Draw) -> tuple[list[int], list[int]]:
    """A shape, and one of rank 6 at most that it expands to."""
    large = shape(draw, 1, 6)
    kept = large[position(draw, len(large)) :]
    return [1 if draw(st.booleans()) else size for size in kept], large


@st.composite
def expand_v2(draw: Draw) -> Call:
    fault = one_fault(draw, "short", "zero", "new", "mismatch", "negative", "scalar", "floats")
    small, large = _broadcast(draw)
    old = len(large) - 1 - position(draw, len(small))  # one of x's own axes
    own = old - len(large)
    sizes: list[Any] = [
        -1 if axis >= len(large) - len(small) and draw(st.integers(0, 3)) == 3 else size
        for axis, size in enumerate(large)
    ]
    if fault == "short":
        sizes = large[len(large) - len(small) + 1 :]
    elif fault == "zero":
        sizes[position(draw, len(sizes))] = 0
    elif fault == "new":
        small, sizes = small[-5:], [-1, *sizes[-5:]]
    elif fault == "mismatch":
        small[own] = large[old] + 1
        sizes[old] = draw(st.sampled_from([1, small[own] + 1, 2 * small[own]]))
    elif fault == "negative":
        sizes[old] = draw(st.integers(-4, -2))
    elif fault == "scalar":
        small, sizes = [], large[1:]
    x = values(draw, small, draw(st.sampled_from(OWED_DTYPES)))

    form, index_dtype = draw(st.integers(0, 3)), draw(st.sampled_from(INDEX_DTYPES[::-1]))
    if fault == "floats":
        return Call({"x": x, "shape": np.array(large, "float32")})
    if form == 2:
        return Call({"x": x, "shape": np.array(sizes, index_dtype)})
    if form == 3:
        sizes = [np.array([size], index_dtype) if draw(st.booleans()) else size for size in sizes]
    return Call({"x": x, "shape": sizes})


@st.composite
def expand_v2_grad(draw: Draw) -> Call:
    fault = one_fault(draw, "dtype", "mixed", "rank", "mismatch")
    (small, large), dtype = _broadcast(draw), draw(st.sampled_from(FLOAT_DTYPES + INDEX_DTYPES))
    if fault == "rank":
        small = [1, *large]
    elif fault == "mismatch":
        axis = -1 - position(draw, len(small))
        small[axis] = large[axis] + 1
    # Any partial sum of these is exact, even in float16, so no order of summation is at fault.
    x, grad = np.zeros(small, dtype), integers(draw, large, -1, 2, dtype)
    if fault == "dtype":
        x, grad = np.zeros(small, "int16"), np.zeros(large, "int16")
    elif fault == "mixed":
        grad = grad.astype(other_dtype(draw, dtype, FLOAT_DTYPES))
    natural = x if fault == "dtype" else None
    return Call({"x": x, "out_grad": grad}, natural=natural, optional=dtype in INDEX_DTYPES)


JOIN_FAULTS = ("no inputs", "dtype", "axis", "rank", "dims")


def _join(
    draw: Draw, fault: str, dtypes: tuple[str, ...]
) -> tuple[list[list[int]], list[str], int]:
    """The inputs' shapes and dtypes, and an axis that is not negative."""
    base, dtype = shape(draw, 1 + (fault == "dims"), 5, items=60), draw(st.sampled_from(dtypes))
    axis = position(draw, len(base))
    least = 2 if fault in ("dtype", "rank", "dims") else 1
    lengths = draw(st.lists(SIZES, min_size=least, max_size=5))
    shapes = [[*base[:axis], length, *base[axis + 1 :]] for length in lengths]
    names, odd = [dtype] * len(shapes), -1 - position(draw, max(len(shapes) - 1, 1))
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


def _from_either_end(draw: Draw, axis: int, shapes: list[list[int]]) -> int:
    rank = len(shapes[0]) if shapes else 0
    return axis - rank if 0 <= axis < rank and draw(st.booleans()) else axis


@st.composite
def concat(draw: Draw) -> Call:
    fault = one_fault(draw, *JOIN_FAULTS, "overflow")
    if fault == "overflow":
        return Call({"xs": [np.empty((0, 2**62), "bool")] * 2, "axis": 1})
    shapes, dtypes, axis = _join(draw, fault, OWED_DTYPES)
    xs = [values(draw, *spec, start=1 + 400 * i) for i, spec in enumerate(zip(shapes, dtypes))]
    if xs and not fault and draw(st.integers(0, 3)) == 3:
        xs.insert(position(draw, len(xs) + 1), xs[0].take([], axis))
    return Call({"xs": xs, "axis": _from_either_end(draw, axis, shapes)})


@st.composite
def concat_grad(draw: Draw) -> Call:
    fault = one_fault(draw, *JOIN_FAULTS, "overflow", "grad dtype", "grad shape")
    if fault == "overflow":
        return Call(
            {"xs": [np.empty((0, 2**62), "bool")] * 2, "out_grad": np.empty(0, "bool"), "axis": 1}
        )
    shapes, dtypes, axis = _join(draw, fault, FLOAT_DTYPES)
    joined, dtype = ([*shapes[0]], dtypes[0]) if shapes else ([1], "float32")
    if shapes and fault != "axis":
        joined[axis] = sum(sizes[axis] for sizes in shapes)
    grad = values(
        draw,
        resized(draw, joined) if fault == "grad shape" else joined,
        other_dtype(draw, dtype, FLOAT_DTYPES) if fault == "grad dtype" else dtype,
    )
    xs = [np.zeros(*spec) for spec in zip(shapes, dtypes)]
    return Call({"xs": xs, "out_grad": grad, "axis": _from_either_end(draw, axis, shapes)})


@st.composite
def concat_p(draw: Draw) -> Call:
    fault = one_fault(draw, *JOIN_FAULTS, "var type", "overflow", "run")
    if fault == "run":
        return Call({"xs": [values(draw, shape(draw, 1, 2), "float32")], "axis": 0})
    shapes, dtypes, axis = _join(draw, fault, OWED_DTYPES)
    if not fault and len(shapes[0]) > 1 and draw(st.booleans()):
        for sizes in shapes:
            sizes[axis - 1] = -1  # unknown, off the axis
    xs = [(tuple(sizes), dtype, "lod_tensor") for sizes, dtype in zip(shapes, dtypes)]
    if fault == "var type":
        xs.append((*xs[0][:2], draw(st.sampled_from(["selected_rows", "lod_tensor_array"]))))
    elif fault == "overflow":
        xs.append(((*shapes[0][:axis], 2**63 - 1, *shapes[0][axis + 1 :]), *xs[0][1:]))
    return Call({"xs": xs, "axis": axis}, function="infer_concat_p")
