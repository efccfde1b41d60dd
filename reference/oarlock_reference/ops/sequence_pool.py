"""sequence_pool reduces each sequence to one row."""

import operator
from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from oarlock_reference.spec import (
    ARGUMENT_FORM,
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    Output,
    Rule,
    Tensor,
    as_tensor,
    dtype_of,
    new_result,
)
from oarlock_reference.spec.owed import Owed
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.ragged import Ragged, as_batch, check_offsets, check_rows, ragged
from oarlock_reference.spec.roles import Choice, Number, RaggedData

OP = "sequence_pool"
TYPE_KNOWN = Rule(
    f"{OP}.type_known",
    "guard",
    "`pool_type` is SUM, AVERAGE, SQRT, MAX, FIRST or LAST, in capitals.",
    origin_from={PADDLE_3_3: "source"},
)
DTYPE = Rule(f"{OP}.dtype", "guard", "`x` is float32 or float64.")
RANK_POSITIVE = Rule(f"{OP}.rank_positive", "guard", "`x` has rank 1 or more.")
LOD_GIVEN = Rule(f"{OP}.lod_given", "source", "`x` has a LoD; a bare array has none.")
AT_MOST_TWO_LEVELS = Rule(f"{OP}.at_most_two_levels", "source", "The LoD has one level or two.")
OFFSETS_VALID = Rule(
    f"{OP}.offsets_valid",
    "guard",
    "Each level, from level 0 on, is not empty, starts at 0 and never decreases.",
)
ROWS_MATCH_LOD = Rule(
    f"{OP}.rows_match_lod",
    "guard",
    "The first dimension of `x` is the last offset of the last level.",
)
ROWS_COVER_SEQUENCES = Rule(
    f"{OP}.rows_cover_sequences",
    "source",
    "`x` has at least as many rows as the last level has sequences.",
)
LEVELS_NEST = Rule(
    f"{OP}.levels_nest",
    "source",
    "Of two levels, level 0 ends at the number of sequences of level 1.",
)
MAX_RANK_TWO = Rule(f"{OP}.max_rank_two", "source", "For MAX, `x` has rank 2 or more.")


def _sum(rows: Tensor) -> Any:
    return reduce(operator.add, rows)  # in order, and each step rounds to the dtype


# Each takes the rows of a sequence that is not empty.
POOLS: dict[str, Callable[[Tensor], Any]] = {
    "SUM": _sum,
    "AVERAGE": lambda rows: _sum(rows) / rows.dtype.type(len(rows)),
    "SQRT": lambda rows: _sum(rows) / np.sqrt(rows.dtype.type(len(rows))),
    "MAX": lambda rows: reduce(lambda best, row: np.where(row > best, row, best), rows),
    "FIRST": lambda rows: rows[0],
    "LAST": lambda rows: rows[-1],
}


def sequence_pool(
    x: RaggedData,
    pool_type: Choice,
    pad_value: Number = 0.0,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor | Ragged:
    OPERATOR.read_profile(profile)
    data, lod, held = as_batch(OP, x, as_tensor)
    if not isinstance(pool_type, str):
        raise ARGUMENT_FORM.broken(f"pool_type is {pool_type!r}, not a string", OP)
    pad = as_tensor(OP, "pad_value", pad_value)
    if pad.ndim or pad.dtype.kind not in "iuf":
        raise ARGUMENT_FORM.broken(f"pad_value is {pad_value!r}, not a real number", OP)

    if pool_type not in POOLS:
        raise TYPE_KNOWN.broken(f"pool_type is {pool_type!r}; choose from {', '.join(POOLS)}")
    if dtype_of(data) not in (np.float32, np.float64):
        raise DTYPE.broken(f"x is {data.dtype}, not float32 or float64")
    if data.ndim == 0:
        raise RANK_POSITIVE.broken("x has rank 0")
    _check_lod(data, lod)
    if pool_type == "MAX" and data.ndim == 1:
        raise MAX_RANK_TWO.broken(f"x has shape {data.shape}; use x.reshape(-1, 1)")
    offsets, pool = lod[-1], POOLS[pool_type]
    result = new_result(OP, [len(offsets) - 1, *data.shape[1:]], dtype_of(data), out, held)

    with np.errstate(all="ignore"):
        padding = np.float32(float(pad))  # Paddle's attribute has 32 bits, for float64 input too
        # Rows of no items may be countless.
        for sequence, (start, end) in enumerate(pairwise(offsets) if result.size else []):
            result[sequence] = pool(data[start:end]) if start < end else padding
    return ragged(result, lod[:1]) if len(lod) == 2 else result


def _check_lod(data: Tensor, lod: list[list[int]]) -> None:
    if not lod:
        raise LOD_GIVEN.broken("x has no LoD")
    if len(lod) > 2:
        raise AT_MOST_TWO_LEVELS.broken(f"lod has {len(lod)} levels")
    for level in range(len(lod)):
        check_offsets(OFFSETS_VALID, lod, level)
    check_rows(ROWS_MATCH_LOD, data, lod, len(lod) - 1)
    count = len(lod[-1]) - 1
    if len(data) < count:
        raise ROWS_COVER_SEQUENCES.broken(f"x has {len(data)} rows for {count} sequences")
    if len(lod) == 2 and lod[0][-1] != count:
        raise LEVELS_NEST.broken(f"lod[0] ends at {lod[0][-1]}, but lod[1] has {count} sequences")


OPERATOR = Operator(
    functions=(sequence_pool,),
    job=Job.RAGGED,
    rules=(
        TYPE_KNOWN,
        DTYPE,
        RANK_POSITIVE,
        LOD_GIVEN,
        AT_MOST_TWO_LEVELS,
        OFFSETS_VALID,
        ROWS_MATCH_LOD,
        ROWS_COVER_SEQUENCES,
        LEVELS_NEST,
        MAX_RANK_TWO,
    ),
    plainest={"x": (matrix(), [[0, 2]]), "pool_type": "SUM"},
    graph_type=OP,
    inputs=(Input("X", "x"),),
    attributes=(
        Attribute("pooltype", "pool_type", required=False, default="AVERAGE"),
        Attribute("pad_value", "pad_value", required=False),
    ),
    outputs=(Output("Out"), Output("MaxIndex", "unused")),
    owed=Owed(("float32", "float64"), max_rank=None),
)
