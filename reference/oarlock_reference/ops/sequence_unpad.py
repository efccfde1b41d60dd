"""sequence_unpad cuts each padded sequence to its length, and lays them end to end."""

from itertools import accumulate, pairwise

import numpy as np

from oarlock_reference.spec import (
    ORIGINAL,
    PADDLE_2_6,
    Input,
    Job,
    Operator,
    Rule,
    Tensor,
    as_indices,
    as_tensor,
    dtype_of,
    new_result,
)
from oarlock_reference.spec.owed import NUMBERS, Owed
from oarlock_reference.spec.plainest import int64, matrix
from oarlock_reference.spec.ragged import Ragged, ragged
from oarlock_reference.spec.roles import Data, Sizes

OP = "sequence_unpad"
RANK_AT_LEAST_TWO = Rule(f"{OP}.rank_at_least_two", "source", "`x` has rank 2 or more.")
LENGTH_SHAPE = Rule(
    f"{OP}.length_shape", "source", "`length` has rank 1, and the first dimension of `x`."
)
LENGTH_INT64 = Rule(f"{OP}.length_int64", "framework", "`length` is int64.")
LENGTH_NOT_NEGATIVE = Rule(f"{OP}.length_not_negative", "guard", "No length is negative.")
LENGTH_WITHIN_STEPS = Rule(
    f"{OP}.length_within_steps", "source", "No length is more than the second dimension of `x`."
)


def sequence_unpad(
    x: Data, length: Sizes, *, out: Tensor | None = None, profile: str = "original"
) -> Ragged:
    OPERATOR.read_profile(profile)
    x = as_tensor(OP, "x", x)
    length = as_indices(OP, "length", length)

    if x.ndim < 2:
        raise RANK_AT_LEAST_TWO.broken(f"x has shape {x.shape}")
    if length.shape != x.shape[:1]:
        raise LENGTH_SHAPE.broken(f"length has shape {length.shape}, and x has {len(x)} sequences")
    if dtype_of(length) != np.int64:
        raise LENGTH_INT64.broken(f"length is {length.dtype}, not int64")
    lengths = length.tolist()
    for i, count in enumerate(lengths):
        if count < 0:
            raise LENGTH_NOT_NEGATIVE.broken(f"length[{i}] is {count}")
    for i, count in enumerate(lengths):
        if count > x.shape[1]:
            raise LENGTH_WITHIN_STEPS.broken(f"length[{i}] is {count}, of {x.shape[1]} steps")
    padded = x if x.ndim > 2 else x[:, :, np.newaxis]
    offsets = [0, *accumulate(lengths)]
    result = new_result(OP, [offsets[-1], *padded.shape[2:]], dtype_of(x), out, [x, length])

    for sequence, (start, end) in enumerate(pairwise(offsets)):
        result[start:end] = padded[sequence, : end - start]
    return ragged(result, [offsets])


OPERATOR = Operator(
    functions=(sequence_unpad,),
    job=Job.RAGGED,
    rules=(RANK_AT_LEAST_TWO, LENGTH_SHAPE, LENGTH_INT64, LENGTH_NOT_NEGATIVE, LENGTH_WITHIN_STEPS),
    plainest={"x": matrix(), "length": int64([2, 3])},
    graph_type=OP,
    inputs=(Input("X", "x"), Input("Length", "length")),
    profiles=(ORIGINAL, PADDLE_2_6),
    owed=Owed((*NUMBERS, "float64"), max_rank=None),
)
