"""nearest_interp resizes images or volumes. Each item of the result is a copy of a near one."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from oarlock_reference.spec import (
    ARGUMENT_FORM,
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    Rule,
    Tensor,
    UnimplementedError,
    as_flag,
    as_profile,
    as_sizes,
    as_tensor,
    dtype_of,
    indices,
    new_result,
    numbers_in,
)
from oarlock_reference.spec.numbers import (
    rounded,
)
from oarlock_reference.spec.owed import Owed
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.roles import (
    Choice,
    Data,
    Flag,
    OptionalNumbers,
    OptionalSizes,
)
from oarlock_reference.spec.rules import RESULT_FITS
from oarlock_reference.spec.slicing import parts_of

OP = "nearest_interp"
FORMATS = {"NCHW": (4, 5), "NHWC": (4, 5), "NCDHW": (5,), "NDHWC": (5,)}  # with their ranks
RANK_KNOWN = Rule(f"{OP}.rank_known", "source", "`x` has rank 3 to 5.", UnimplementedError)
RANK_NOT_THREE = Rule(f"{OP}.rank_not_three", "source", "`x` does not have rank 3.")
FORMAT_KNOWN = Rule(
    f"{OP}.format_known", "guard", "`data_format` is NCHW or NHWC, or for rank 5 NCDHW or NDHWC."
)
NOT_EMPTY = Rule(
    f"{OP}.not_empty",
    "source",
    "`x` has no size of 0. From paddle-3.3 it may have no images or no channels.",
)
SIZE_OR_SCALE = Rule(
    f"{OP}.size_or_scale",
    "guard",
    "Just one of `size` and `scale` is given, with an entry for each spatial axis.",
)
SCALE_POSITIVE = Rule(f"{OP}.scale_positive", "source", "Each scale is above 0.")
SIZE_POSITIVE = Rule(f"{OP}.size_positive", "source", "Each new size is 1 or more.")


def nearest_interp(
    x: Data,
    size: OptionalSizes = None,
    scale: OptionalNumbers = None,
    align_corners: Flag = False,
    data_format: Choice = "NCHW",
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    profile, inputs = as_profile(OP, profile), parts_of(size, scale)
    x = as_tensor(OP, "x", x)
    sizes = [] if size is None else as_sizes(OP, "size", size)
    precision = "float64" if profile >= PADDLE_3_3 else "float32"  # of a scale
    scales = [] if scale is None else _as_scales(scale, precision)
    align_corners = as_flag(OP, "align_corners", align_corners)

    if not 3 <= x.ndim <= 5:
        raise RANK_KNOWN.broken(f"x has rank {x.ndim}")
    if x.ndim == 3:
        raise RANK_NOT_THREE.broken(f"x has shape {x.shape}")
    if not isinstance(data_format, str) or x.ndim not in FORMATS.get(data_format, ()):
        raise FORMAT_KNOWN.broken(f"data_format is {data_format!r}, and x has rank {x.ndim}")
    axes = range(1, x.ndim - 1) if data_format.endswith("C") else range(2, x.ndim)
    old = [x.shape[axis] for axis in axes]
    if 0 in (old if profile >= PADDLE_3_3 else x.shape):
        raise NOT_EMPTY.broken(
            f"x has shape {x.shape}", allowed_by=None if 0 in old else PADDLE_3_3
        )
    if (sizes and scales) or len(sizes or scales) != len(axes):
        raise SIZE_OR_SCALE.broken(f"size is {size}, scale is {scale}, and x has rank {x.ndim}")
    if not all(each > 0 for each in scales):
        raise SCALE_POSITIVE.broken(f"scale is {scales}")
    sizes = sizes or [_scaled(*each, precision) for each in zip(old, scales)]
    if min(sizes) < 1:
        raise SIZE_POSITIVE.broken(f"the new sizes are {sizes}")
    shape = [*x.shape[: axes.start], *sizes, *x.shape[axes.stop :]]
    result = new_result(OP, shape, dtype_of(x), out, [x, *inputs])

    if result.size:
        places: list[Sequence[int]] = [range(each) for each in x.shape]
        if sizes != old:  # or else it is a copy, whatever the scales
            for n, axis in enumerate(axes):
                places[axis] = _sources(old[n], sizes[n], scales[n] if scales else 0, align_corners)
        for at, source in zip(indices(shape), product(*places)):
            result[at] = x[source]
    return result


def _single(number: float) -> float:
    return rounded("float32", number)


def _as_scales(scale: Any, precision: str) -> list[float]:
    tensor = as_tensor(OP, "scale", scale)
    if tensor.ndim != 1 or tensor.dtype.kind not in "iuf":
        raise ARGUMENT_FORM.broken(f"scale is {scale!r}, not a sequence of numbers", OP)
    return [rounded(precision, each) for each in numbers_in(tensor)]


def _scaled(size: int, scale: float, precision: str) -> int:
    if math.isinf(scaled := rounded(precision, rounded(precision, size) * scale)):
        raise RESULT_FITS.broken(f"a scale is {scale}", OP)
    return int(scaled)


def _sources(old: int, new: int, scale: float, align_corners: bool) -> list[int]:
    """Along one axis. The arithmetic is float32's, so a product may fall just short of a place."""
    if new == 1:
        return [0]
    if align_corners:
        ratio = _single(_single(old - 1) / _single(new - 1))
    else:
        ratio = _single(1 / scale if scale else _single(old) / _single(new))
    places = np.arange(new).astype(np.float32) * np.float32(ratio)
    return [min(int(place + align_corners / 2), old - 1) for place in places.tolist()]


OPERATOR = Operator(
    functions=(nearest_interp,),
    job=Job.REORDER,
    rules=(
        RANK_KNOWN,
        RANK_NOT_THREE,
        FORMAT_KNOWN,
        NOT_EMPTY,
        SIZE_OR_SCALE,
        SCALE_POSITIVE,
        SIZE_POSITIVE,
    ),
    plainest={"x": matrix()[None, None], "size": [4, 6], "align_corners": False},
    graph_type="nearest_interp_v2",
    inputs=(
        Input("X", "x"),
        Input("SizeTensor", "size", "list", required=False),
        Input("OutSize", "size", required=False),
        Input("Scale", "scale", required=False),
    ),
    attributes=(
        *(Attribute(f"out_{axis}", "size", required=False, form="entry") for axis in "dhw"),
        Attribute("scale", "scale", required=False, unset=[]),
        Attribute("align_corners", "align_corners", required=False, default=True),
        Attribute("data_layout", "data_format", required=False),
        Attribute("interp_method", None, default="nearest", form="fixed"),
        Attribute("align_mode", None, required=False),
    ),
    pir={OP: {"out_size": "size", "size_tensor": "size", "scale_tensor": "scale"}},
    owed=Owed(("float32",), max_rank=None),
)
