"""sequence_erase removes the given ids from each sequence."""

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
    as_integers,
    dtype_of,
    fits,
    new_result,
)
from oarlock_reference.spec.owed import IDS, Owed
from oarlock_reference.spec.plainest import int64
from oarlock_reference.spec.ragged import Ragged, as_batch, check_offsets, check_rows, ragged
from oarlock_reference.spec.roles import Integers, RaggedData

OP = "sequence_erase"
TOKENS_FIT_INT32 = Rule(
    f"{OP}.tokens_fit_int32", "guard", "Each of `tokens` fits 32 bits, for int64 input too."
)
DTYPE = Rule(f"{OP}.dtype", "guard", "`x` is int32 or int64.")
ONE_COLUMN = Rule(f"{OP}.one_column", "source", "`x` has rank 2, and its second dimension is 1.")
LOD_GIVEN = Rule(f"{OP}.lod_given", "source", "`x` has a LoD; a bare array has none.")
OFFSETS_VALID = Rule(
    f"{OP}.offsets_valid", "guard", "The last level is not empty, starts at 0 and never decreases."
)
ROWS_MATCH_LOD = Rule(
    f"{OP}.rows_match_lod",
    "source",
    "The first dimension of `x` is the last offset of the last level.",
)


def sequence_erase(
    x: RaggedData, tokens: Integers, *, out: Tensor | None = None, profile: str = "original"
) -> Ragged:
    OPERATOR.read_profile(profile)
    data, lod, held = as_batch(OP, x, as_indices)
    listed = as_integers(OP, "tokens", tokens)

    for i, token in enumerate(listed):
        if not fits(token, 32):
            raise TOKENS_FIT_INT32.broken(f"tokens[{i}] is {token}")
    if dtype_of(data) not in (np.int32, np.int64):
        raise DTYPE.broken(f"x is {data.dtype}, not int32 or int64")
    if data.shape[1:] != (1,):
        raise ONE_COLUMN.broken(f"x has shape {data.shape}; use x.reshape(-1, 1)")
    if not lod:
        raise LOD_GIVEN.broken("x has no LoD")
    check_offsets(OFFSETS_VALID, lod, len(lod) - 1)
    check_rows(ROWS_MATCH_LOD, data, lod, len(lod) - 1)

    ids, erased = data[:, 0].tolist(), set(listed)
    kept: list[int] = []
    offsets = [0]
    for start, end in pairwise(lod[-1]):
        kept += [id_ for id_ in ids[start:end] if id_ not in erased]
        offsets.append(len(kept))
    result = new_result(OP, [len(kept), 1], dtype_of(data), out, [*held, tokens])
    result[:, 0] = kept
    return ragged(result, [*lod[:-1], offsets])


OPERATOR = Operator(
    functions=(sequence_erase,),
    job=Job.RAGGED,
    rules=(TOKENS_FIT_INT32, DTYPE, ONE_COLUMN, LOD_GIVEN, OFFSETS_VALID, ROWS_MATCH_LOD),
    plainest={"x": (int64([[1], [2], [3]]), [[0, 2, 3]]), "tokens": [2]},
    graph_type=OP,
    inputs=(Input("X", "x"),),
    attributes=(Attribute("tokens", "tokens"),),
    profiles=(ORIGINAL, PADDLE_2_6),
    owed=Owed(IDS, max_rank=None),
)
