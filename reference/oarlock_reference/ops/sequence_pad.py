"""sequence_pad pads every sequence to one length, and gives the lengths that they had."""

from itertools import pairwise

import numpy as np

from oarlock_reference.spec import (
    ORIGINAL,
    PADDLE_2_6,
    Attribute,
    Input,
    Job,
    NotFoundError,
    Operator,
    Output,
    Rule,
    Tensor,
    as_integer,
    as_tensor,
    dtype_of,
    fits,
    new_result,
)
from oarlock_reference.spec.owed import NUMBERS, Owed
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.ragged import as_batch, check_offsets, check_rows
from oarlock_reference.spec.roles import Data, RaggedData, Size

OP = "sequence_pad"
LONGEST = -1
LENGTH_FITS_INT32 = Rule(f"{OP}.length_fits_int32", "guard", "`padded_length` fits 32 bits.")
RANK_AT_LEAST_TWO = Rule(f"{OP}.rank_at_least_two", "source", "`x` has rank 2 or more.")
PAD_SHAPE = Rule(
    f"{OP}.pad_shape", "source", "`pad_value` has the shape `[]`, `[1]` or that of a row of `x`."
)
LOD_GIVEN = Rule(
    f"{OP}.lod_given", "source", "`x` has a LoD; a bare array has none.", NotFoundError
)
OFFSETS_VALID = Rule(
    f"{OP}.offsets_valid", "guard", "Level 0 is not empty, starts at 0 and never decreases."
)
HAS_SEQUENCE = Rule(f"{OP}.has_sequence", "source", "Level 0 has at least one sequence.")
ROWS_MATCH_LOD = Rule(
    f"{OP}.rows_match_lod", "source", "The first dimension of `x` is the last offset of level 0."
)
ONE_LEVEL = Rule(f"{OP}.one_level", "guard", "The LoD has one level.")
LENGTH_COVERS = Rule(
    f"{OP}.length_covers",
    "source",
    "`padded_length` is -1, or at least the length of the longest sequence.",
)
SAME_DTYPE = Rule(f"{OP}.same_dtype", "framework", "`pad_value` has the dtype of `x`.")


def sequence_pad(
    x: RaggedData, pad_value: Data, padded_length: Size = LONGEST, *, profile: str = "original"
) -> tuple[Tensor, Tensor]:
    OPERATOR.read_profile(profile)
    data, lod, _ = as_batch(OP, x, as_tensor)
    pad = as_tensor(OP, "pad_value", pad_value)
    padded_length = as_integer(OP, "padded_length", padded_length)

    if not fits(padded_length, 32):
        raise LENGTH_FITS_INT32.broken(f"padded_length is {padded_length}")
    if data.ndim < 2:
        raise RANK_AT_LEAST_TWO.broken(f"x has shape {data.shape}; use x.reshape(-1, 1)")
    row_shape = data.shape[1:]
    if pad.shape not in ((), (1,), row_shape):
        raise PAD_SHAPE.broken(f"pad_value has shape {pad.shape}, and a row of x has {row_shape}")
    _check_lod(data, lod)
    lengths = [end - start for start, end in pairwise(lod[0])]
    longest = max(lengths)
    steps = longest if padded_length == LONGEST else padded_length
    if steps < longest:
        raise LENGTH_COVERS.broken(
            f"padded_length is {steps}, but sequence {lengths.index(longest)} has {longest} rows"
        )
    if dtype_of(pad) != dtype_of(data):
        raise SAME_DTYPE.broken(f"pad_value is {pad.dtype}, but x is {data.dtype}")
    result = new_result(OP, [len(lengths), steps, *row_shape], dtype_of(data), None, [])

    result[...] = pad
    for sequence, (start, end) in enumerate(pairwise(lod[0])):
        result[sequence, : end - start] = data[start:end]
    return result, np.array(lengths, np.int64)


def _check_lod(data: Tensor, lod: list[list[int]]) -> None:
    if not lod:
        raise LOD_GIVEN.broken("x has no LoD")
    check_offsets(OFFSETS_VALID, lod, 0)
    if len(lod[0]) < 2:
        raise HAS_SEQUENCE.broken("lod[0] is [0], which has no sequence")
    check_rows(ROWS_MATCH_LOD, data, lod, 0)
    if len(lod) > 1:
        raise ONE_LEVEL.broken(f"lod has {len(lod)} levels")


OPERATOR = Operator(
    functions=(sequence_pad,),
    job=Job.RAGGED,
    rules=(
        LENGTH_FITS_INT32,
        RANK_AT_LEAST_TWO,
        PAD_SHAPE,
        LOD_GIVEN,
        OFFSETS_VALID,
        HAS_SEQUENCE,
        ROWS_MATCH_LOD,
        ONE_LEVEL,
        LENGTH_COVERS,
        SAME_DTYPE,
    ),
    plainest={"x": (matrix(), [[0, 2]]), "pad_value": np.zeros(1, "float32"), "padded_length": 3},
    graph_type=OP,
    inputs=(Input("X", "x"), Input("PadValue", "pad_value")),
    attributes=(Attribute("padded_length", "padded_length", required=False),),
    outputs=(Output("Out"), Output("Length")),
    profiles=(ORIGINAL, PADDLE_2_6),
    owed=Owed((*NUMBERS, "float64"), max_rank=None),
)
