"""fused_embedding_seq_pool looks ids up in a table, and adds up the rows of each sequence."""

import math
from itertools import pairwise
from typing import Any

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
    UnimplementedError,
    as_indices,
    as_integer,
    as_tensor,
    dtype_of,
    new_result,
    spend,
)
from oarlock_reference.spec.owed import Owed
from oarlock_reference.spec.plainest import int64, matrix
from oarlock_reference.spec.ragged import as_batch, check_offsets, check_rows
from oarlock_reference.spec.roles import (
    Choice,
    Data,
    Padding,
    RaggedIndex,
)

OP = "fused_embedding_seq_pool"
NO_PADDING = -1
COMBINER_SUM = Rule(
    f"{OP}.combiner_sum", "source", 'A node\'s `combiner` is "sum".', UnimplementedError
)
WEIGHT_RANK_TWO = Rule(f"{OP}.weight_rank_two", "source", "`weight` has rank 2.")
LAST_SIZE_ONE = Rule(f"{OP}.last_size_one", "source", "`ids` has a last axis, of size 1.")
ONE_LEVEL = Rule(f"{OP}.one_level", "source", "`ids` has a LoD of one level.")
DTYPE = Rule(f"{OP}.dtype", "guard", "`weight` is float32 or float64.")
IDS_DTYPE = Rule(f"{OP}.ids_dtype", "framework", "`ids` is int64.")
OFFSETS_VALID = Rule(
    f"{OP}.offsets_valid", "guard", "The level is not empty, starts at 0 and never decreases."
)
ROWS_MATCH_LOD = Rule(
    f"{OP}.rows_match_lod", "guard", "The first size of `ids` is the level's last offset."
)
ID_IN_RANGE = Rule(
    f"{OP}.id_in_range",
    "guard",
    "Each id is from 0 to the last row of `weight`, or equals a `padding_idx` that is not -1.",
)


def fused_embedding_seq_pool(
    ids: RaggedIndex,
    weight: Data,
    padding_idx: Padding = -1,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    OPERATOR.read_profile(profile)
    ids, lod, held = as_batch(OP, ids, as_indices, "ids")
    weight = as_tensor(OP, "weight", weight)
    padding_idx = as_integer(OP, "padding_idx", NO_PADDING if padding_idx is None else padding_idx)

    if weight.ndim != 2:
        raise WEIGHT_RANK_TWO.broken(f"weight has shape {weight.shape}")
    if ids.shape[-1:] != (1,):
        raise LAST_SIZE_ONE.broken(f"ids has shape {ids.shape}")
    if len(lod) != 1:
        raise ONE_LEVEL.broken(f"ids has {len(lod)} levels")
    if dtype_of(weight) not in (np.float32, np.float64):
        raise DTYPE.broken(f"weight is {weight.dtype}")
    if dtype_of(ids) != np.int64:
        raise IDS_DTYPE.broken(f"ids is {ids.dtype}")
    check_offsets(OFFSETS_VALID, lod, 0)
    check_rows(ROWS_MATCH_LOD, ids, lod, 0)
    (offsets,), (rows, width), slots = lod, weight.shape, math.prod(ids.shape[1:])
    result = new_result(
        OP, [len(offsets) - 1, slots * width], dtype_of(weight), out, [weight, *held]
    )

    spend(ids.size * (width + 1))
    result[...] = 0
    for sequence, (start, end) in enumerate(pairwise(offsets)):
        for number, row in enumerate(ids[start:end].ravel().tolist()):
            if row == padding_idx and padding_idx != NO_PADDING:
                continue
            if not 0 <= row < rows:
                raise ID_IN_RANGE.broken(f"sequence {sequence} has {row}, and weight {rows} rows")
            first = number % slots * width  # a step with several ids has a sum for each
            with np.errstate(all="ignore"):
                result[sequence, first : first + width] += weight[row]
    return result


def _node(combiner: Choice = "sum", **others: Any) -> Tensor:
    if not isinstance(combiner, str) or combiner != "sum":
        raise COMBINER_SUM.broken(f"combiner is {combiner!r}")
    return fused_embedding_seq_pool(**others)


OPERATOR = Operator(
    functions=(fused_embedding_seq_pool,),
    job=Job.RAGGED,
    rules=(
        *(COMBINER_SUM, WEIGHT_RANK_TWO, LAST_SIZE_ONE, ONE_LEVEL, DTYPE, IDS_DTYPE),
        *(OFFSETS_VALID, ROWS_MATCH_LOD, ID_IN_RANGE),
    ),
    plainest={"ids": (int64([[1], [0], [1]]), [[0, 2, 3]]), "weight": matrix()},
    graph_type=OP,
    inputs=(Input("Ids", "ids"), Input("W", "weight")),
    attributes=(
        Attribute("padding_idx", "padding_idx", required=False),
        Attribute("combiner", "combiner", required=False, unset="sum"),
        Attribute("is_sparse", None, required=False),
        Attribute("grad_inplace", None, required=False),
    ),
    owed=Owed(("float32", "float64"), max_rank=None),
    profiles=(ORIGINAL, PADDLE_2_6),
    node=_node,
)
