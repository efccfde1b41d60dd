"""split cuts a tensor along an axis, into equal pieces or pieces of given sizes."""

from typing import Any

from oarlock_reference.spec import (
    Attribute,
    Input,
    Job,
    Operator,
    Output,
    Rule,
    Tensor,
    as_integer,
    as_sizes,
    dtype_of,
    indices,
    new_result,
    spend,
)
from oarlock_reference.spec.lod import tensor_and_lod, with_lod
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.ragged import Ragged
from oarlock_reference.spec.roles import Axis, Rows, Sizes

OP = "split"
MAX_EMPTY_PIECES = 2**20  # no memory bounds their number, as that of `x` does for other pieces
PIECE_STEPS = 16  # what an array costs beyond its items
AXIS_IN_RANGE = Rule(f"{OP}.axis_in_range", "source", "`axis` is from -rank to rank - 1.")
COUNT_NOT_ZERO = Rule(f"{OP}.count_not_zero", "source", "A count is not 0.")
COUNT_NOT_NEGATIVE = Rule(f"{OP}.count_not_negative", "guard", "A count is not negative.")
COUNT_DIVIDES = Rule(f"{OP}.count_divides", "source", "A count divides the size of the axis.")
COUNT_BOUNDED = Rule(f"{OP}.count_bounded", "guard", "If `x` is empty, a count is at most 2^20.")
EMPTY_AXIS = Rule(
    f"{OP}.empty_axis",
    "guard",
    "If the axis has size 0, the sections are 0, but for at most one -1. The rules below are for "
    "other axes.",
)
ONE_UNKNOWN = Rule(f"{OP}.one_unknown", "source", "At most one section is -1.")
ONLY_MINUS_ONE = Rule(f"{OP}.only_minus_one", "guard", "A negative section is -1.")
REST_POSITIVE = Rule(
    f"{OP}.rest_positive",
    "source",
    "With a -1, the other sections add up to less than the size of the axis.",
)
SUM_MATCHES = Rule(
    f"{OP}.sum_matches", "source", "Without a -1, the sections add up to the size of the axis."
)


def split(
    x: Rows, num_or_sections: Sizes, axis: Axis = 0, *, profile: str = "original"
) -> list[Tensor | Ragged]:
    OPERATOR.read_profile(profile)
    x, lod = tensor_and_lod(OP, "x", x, None)
    cut = _as_count_or_sections(num_or_sections)
    axis = as_integer(OP, "axis", axis)

    if not -x.ndim <= axis < x.ndim:
        raise AXIS_IN_RANGE.broken(f"axis is {axis}, and x has rank {x.ndim}")
    axis %= x.ndim
    sizes = _equal_sizes(cut, x, axis) if isinstance(cut, int) else _given_sizes(cut, x, axis)

    spend(PIECE_STEPS * len(sizes))
    pieces = []
    start = 0
    for size in sizes:
        piece = new_result(OP, (*x.shape[:axis], size, *x.shape[axis + 1 :]), dtype_of(x), None, [])
        for at in indices(piece.shape):
            piece[at] = x[*at[:axis], start + at[axis], *at[axis + 1 :]]
        pieces.append(with_lod(piece, x, lod) if axis else piece)
        start += size
    return pieces


def _as_count_or_sections(value: Any) -> int | list[int]:
    if isinstance(value, list | tuple | range) or getattr(value, "ndim", None):
        return as_sizes(OP, "num_or_sections", value)
    return as_integer(OP, "num_or_sections", value)


def _equal_sizes(count: int, x: Tensor, axis: int) -> list[int]:
    size = x.shape[axis]
    given = f"num_or_sections is {count}"
    if count == 0:
        raise COUNT_NOT_ZERO.broken(given)
    if count < 0:
        raise COUNT_NOT_NEGATIVE.broken(given)
    if size % count:
        raise COUNT_DIVIDES.broken(f"{given}, and axis {axis} has size {size}")
    if x.size == 0 and count > MAX_EMPTY_PIECES:
        raise COUNT_BOUNDED.broken(f"{given}, and x has shape {x.shape}")
    return [size // count] * count


def _given_sizes(sections: list[int], x: Tensor, axis: int) -> list[int]:
    size = x.shape[axis]
    if size == 0:
        if [section for section in sections if section] not in ([], [-1]):
            raise EMPTY_AXIS.broken(f"num_or_sections is {sections}, and axis {axis} has size 0")
        return [0] * len(sections)

    unknown = [i for i, section in enumerate(sections) if section == -1]
    if len(unknown) > 1:
        raise ONE_UNKNOWN.broken(f"num_or_sections is -1 at the positions {unknown}")
    for i, section in enumerate(sections):
        if section < -1:
            raise ONLY_MINUS_ONE.broken(f"num_or_sections[{i}] is {section}")
    known = sum(section for section in sections if section != -1)
    given = f"the sizes in num_or_sections add up to {known}, and axis {axis} has size {size}"
    if unknown and known >= size:
        raise REST_POSITIVE.broken(f"{given}, which leaves nothing for the -1")
    if not unknown and known != size:
        raise SUM_MATCHES.broken(given)
    return [size - known if section == -1 else section for section in sections]


OPERATOR = Operator(
    functions=(split,),
    job=Job.JOIN,
    rules=(
        AXIS_IN_RANGE,
        COUNT_NOT_ZERO,
        COUNT_NOT_NEGATIVE,
        COUNT_DIVIDES,
        COUNT_BOUNDED,
        EMPTY_AXIS,
        ONE_UNKNOWN,
        ONLY_MINUS_ONE,
        REST_POSITIVE,
        SUM_MATCHES,
    ),
    plainest={"x": matrix(), "num_or_sections": 3, "axis": 1},
    graph_type=OP,
    inputs=(
        Input("X", "x"),
        Input("AxisTensor", "axis", "integer", required=False),
        Input("SectionsTensorList", "num_or_sections", "list", required=False),
    ),
    attributes=(
        Attribute("sections", "num_or_sections", required=False, unset=[]),
        Attribute("num", "num_or_sections", required=False, default=0),
        Attribute("axis", "axis", required=False),
    ),
    outputs=(Output("Out", "list"),),
    pir={OP: {"sections": "num_or_sections"}, "split_with_num": {"num": "num_or_sections"}},
)
