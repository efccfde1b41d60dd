"""The operators that put a border around a tensor."""

from itertools import product
from typing import Any

from oarlock_reference.spec import (
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    Rule,
    Tensor,
    as_profile,
    as_sizes,
    as_tensor,
    dtype_of,
    indices,
    new_result,
    rules_of,
)
from oarlock_reference.spec.numbers import (
    NUMBER_DTYPE,
    VALUE_FITS,
    as_number,
    fill_value,
)
from oarlock_reference.spec.owed import NUMBERS, Owed
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.roles import (
    Choice,
    Data,
    Fill,
    Sizes,
)
from oarlock_reference.spec.slicing import parts_of

MODES = ("constant", "reflect", "replicate", "circular")
SPATIAL_AXES = {"NCDHW": (4, 3, 2), "NDHWC": (3, 2, 1)}  # in the order of `paddings`

TWO_AN_AXIS = Rule("pad.padding_count", "source", "`paddings` has two numbers for each axis.")
NOT_NEGATIVE = Rule("pad.padding_not_negative", "source", "None of them is negative.")
RANK_FIVE = Rule("pad3d.rank_five", "source", "`x` has rank 5.")
SIX_PADDINGS = Rule("pad3d.padding_count", "source", "`paddings` has six numbers.")
MODE_KNOWN = Rule(
    "pad3d.mode_known", "guard", "`mode` is constant, reflect, replicate or circular."
)
FORMAT_KNOWN = Rule("pad3d.format_known", "guard", "`data_format` is NCDHW or NDHWC.")
SIZE_NOT_NEGATIVE = Rule(
    "pad3d.size_not_negative", "guard", "Negative paddings leave a size of 0 or more."
)
HAS_EDGES = Rule(
    "pad3d.has_edges",
    "source",
    "Unless the mode is constant, the depth, height and width of `x` are not 0.",
    origin_from={PADDLE_3_3: "guard"},
)
REFLECTS_ONCE = Rule(
    "pad3d.reflects_once", "source", "To reflect, each padding is below the size of its axis."
)


def pad(
    x: Data,
    paddings: Sizes,
    pad_value: Fill = 0.0,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """pad puts a border of one value before and after each axis."""
    op, inputs = "pad", parts_of(paddings, pad_value)
    as_profile(op, profile)
    x = as_tensor(op, "x", x)
    paddings = as_sizes(op, "paddings", paddings)
    value = as_number(op, "pad_value", pad_value)

    if len(paddings) != 2 * x.ndim:
        raise TWO_AN_AXIS.broken(f"paddings is {paddings}, and x has rank {x.ndim}")
    if min(paddings, default=0) < 0:
        raise NOT_NEGATIVE.broken(f"paddings is {paddings}")
    borders = list(zip(paddings[::2], paddings[1::2]))
    return _padded(op, x, borders, "constant", value, out, inputs)


def pad3d(
    x: Data,
    paddings: Sizes,
    mode: Choice = "constant",
    pad_value: Fill = 0.0,
    data_format: Choice = "NCDHW",
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """pad3d pads the width, height and depth of a batch, with a value or with its own items."""
    op, inputs = "pad3d", parts_of(paddings, pad_value)
    as_profile(op, profile)
    x = as_tensor(op, "x", x)
    paddings = as_sizes(op, "paddings", paddings)
    value = as_number(op, "pad_value", pad_value)

    if x.ndim != 5:
        raise RANK_FIVE.broken(f"x has rank {x.ndim}")
    if len(paddings) != 6:
        raise SIX_PADDINGS.broken(f"paddings is {paddings}")
    if not isinstance(mode, str) or mode not in MODES:
        raise MODE_KNOWN.broken(f"mode is {mode!r}")
    if not isinstance(data_format, str) or data_format not in SPATIAL_AXES:
        raise FORMAT_KNOWN.broken(f"data_format is {data_format!r}")
    padded = dict(zip(SPATIAL_AXES[data_format], zip(paddings[::2], paddings[1::2])))
    given = f"paddings is {paddings}, and x has shape {x.shape}"
    if any(x.shape[axis] + sum(border) < 0 for axis, border in padded.items()):
        raise SIZE_NOT_NEGATIVE.broken(given)
    if mode != "constant" and not all(x.shape[axis] for axis in padded):
        raise HAS_EDGES.broken(given)
    if mode == "reflect" and any(max(border) >= x.shape[axis] for axis, border in padded.items()):
        raise REFLECTS_ONCE.broken(given)
    borders = [padded.get(axis, (0, 0)) for axis in range(x.ndim)]
    return _padded(op, x, borders, mode, value, out, inputs)


def _padded(
    op: str,
    x: Tensor,
    borders: list[tuple[int, int]],
    mode: str,
    value: Tensor,
    out: Any,
    inputs: list[Any],
) -> Tensor:
    item = fill_value(op, value, dtype_of(x))
    shape = [before + size + after for size, (before, after) in zip(x.shape, borders)]
    result = new_result(op, shape, dtype_of(x), out, [x, *inputs])

    if result.size:
        places = [
            [_source(place, size, mode) for place in range(-before, size + after)]
            for size, (before, after) in zip(x.shape, borders)
        ]
        for at, source in zip(indices(shape), product(*places)):
            result[at] = item if None in source else x[source]
    return result


def _source(place: int, size: int, mode: str) -> Any:
    """The place along `x` whose item lies at this one, or None for the value."""
    if 0 <= place < size:
        return place
    if mode == "reflect":
        return -place if place < 0 else 2 * (size - 1) - place
    if mode == "replicate":
        return 0 if place < 0 else size - 1
    return place % size if mode == "circular" else None


PAD = Operator(
    functions=(pad,),
    job=Job.JOIN,
    rules=(TWO_AN_AXIS, NOT_NEGATIVE, *rules_of("pad", NUMBER_DTYPE, VALUE_FITS)),
    plainest={"x": matrix(), "paddings": [1, 0, 0, 2], "pad_value": 9.0},
    graph_type="pad",
    inputs=(Input("X", "x"),),
    attributes=(
        Attribute("paddings", "paddings"),
        Attribute("pad_value", "pad_value", required=False),
    ),
    owed=Owed(NUMBERS),
)
PAD3D = Operator(
    functions=(pad3d,),
    job=Job.JOIN,
    rules=(
        *(RANK_FIVE, SIX_PADDINGS, MODE_KNOWN, FORMAT_KNOWN),
        *(SIZE_NOT_NEGATIVE, HAS_EDGES, REFLECTS_ONCE),
        *rules_of("pad3d", NUMBER_DTYPE, VALUE_FITS),
    ),
    plainest={"x": matrix()[None, None, None], "paddings": [0, 2, 1, 0, 0, 0]},
    graph_type="pad3d",
    inputs=(Input("X", "x"), Input("Paddings", "paddings", required=False)),
    attributes=(
        Attribute("paddings", "paddings", required=False, default=()),
        Attribute("mode", "mode", required=False),
        Attribute("value", "pad_value", required=False),
        Attribute("data_format", "data_format", required=False),
    ),
    owed=Owed(NUMBERS, max_rank=None),
)
