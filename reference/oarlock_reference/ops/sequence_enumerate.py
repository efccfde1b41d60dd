"""sequence_enumerate lists the window of ids that starts at each position of each sequence."""

from itertools import pairwise

import numpy as np

from oarlock_reference.spec import (
    ORIGINAL,
    PADDLE_2_6,
    Attribute,
    Input,
    Job,
    Operator,
    Rule,
    Tensor,
    as_indices,
    as_integer,
    dtype_of,
    fits,
    new_result,
)
from oarlock_reference.spec.owed import IDS, Owed
from oarlock_reference.spec.plainest import int64
from oarlock_reference.spec.ragged import Ragged, as_batch, check_offsets, check_rows, ragged
from oarlock_reference.spec.roles import Integer, RaggedData, Size

OP = "sequence_enumerate"
WINDOW_AT_LEAST_TWO = Rule(f"{OP}.window_at_least_two", "framework", "`win_size` is 2 or more.")
WINDOW_FITS_INT32 = Rule(f"{OP}.window_fits_int32", "guard", "`win_size` fits 32 bits.")
PAD_FITS_INT32 = Rule(
    f"{OP}.pad_fits_int32", "guard", "`pad_value` fits 32 bits, for int64 input too."
)
DTYPE = Rule(f"{OP}.dtype", "guard", "`x` is int32 or int64.")
LOD_GIVEN = Rule(f"{OP}.lod_given", "source", "`x` has a LoD; a bare array has none.")
OFFSETS_VALID = Rule(
    f"{OP}.offsets_valid", "guard", "Level 0 is not empty, starts at 0 and never decreases."
)
ROWS_MATCH_LOD = Rule(
    f"{OP}.rows_match_lod", "source", "The first dimension of `x` is the last offset of level 0."
)
RANK_TWO = Rule(f"{OP}.rank_two", "source", "`x` has rank 2.")
WIDTH_ONE = Rule(f"{OP}.width_one", "source", "The second dimension of `x` is 1.")


def sequence_enumerate(
    x: RaggedData,
    win_size: Size,
    pad_value: Integer = 0,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Ragged:
    OPERATOR.read_profile(profile)
    data, lod, held = as_batch(OP, x, as_indices)
    win_size = as_integer(OP, "win_size", win_size)
    pad_value = as_integer(OP, "pad_value", pad_value)

    if win_size < 2:
        raise WINDOW_AT_LEAST_TWO.broken(f"win_size is {win_size}")
    if not fits(win_size, 32):
        raise WINDOW_FITS_INT32.broken(f"win_size is {win_size}")
    if not fits(pad_value, 32):
        raise PAD_FITS_INT32.broken(f"pad_value is {pad_value}")
    if dtype_of(data) not in (np.int32, np.int64):
        raise DTYPE.broken(f"x is {data.dtype}")
    if not lod:
        raise LOD_GIVEN.broken("x has no LoD")
    check_offsets(OFFSETS_VALID, lod, 0)
    if data.ndim > 0:
        check_rows(ROWS_MATCH_LOD, data, lod, 0)
    if data.ndim != 2:
        raise RANK_TWO.broken(f"x has shape {data.shape}; use x.reshape(-1, 1)")
    if data.shape[1] != 1:
        raise WIDTH_ONE.broken(f"x has shape {data.shape}")
    result = new_result(OP, [len(data), win_size], dtype_of(data), out, held)

    for start, end in pairwise(lod[0]):
        for row in range(start, end):
            for column in range(win_size):
                result[row, column] = data[row + column, 0] if row + column < end else pad_value
    return ragged(result, lod)


OPERATOR = Operator(
    functions=(sequence_enumerate,),
    job=Job.RAGGED,
    rules=(
        WINDOW_AT_LEAST_TWO,
        WINDOW_FITS_INT32,
        PAD_FITS_INT32,
        DTYPE,
        LOD_GIVEN,
        OFFSETS_VALID,
        ROWS_MATCH_LOD,
        RANK_TWO,
        WIDTH_ONE,
    ),
    plainest={"x": (int64([[1], [2], [3]]), [[0, 2, 3]]), "win_size": 2},
    graph_type=OP,
    inputs=(Input("X", "x"),),
    attributes=(
        Attribute("win_size", "win_size"),
        Attribute("pad_value", "pad_value", required=False),
    ),
    profiles=(ORIGINAL, PADDLE_2_6),
    owed=Owed(IDS, max_rank=None),
)
