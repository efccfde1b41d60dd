"""gather_tree_with_end follows each beam back from its batch's length, and ends it at a token.

Paddle has no such operator, so the rules' source is OpenVINO's GatherTree.
"""

import numpy as np

from oarlock_reference.spec import (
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
from oarlock_reference.spec.roles import Data, Index, Integer, Sizes

OP = "gather_tree_with_end"
DTYPE = Rule(f"{OP}.dtype", "guard", "`ids` is int32 or int64.")
LENGTHS_DTYPE = Rule(
    f"{OP}.lengths_dtype", "guard", "`lengths` is int32 or int64, and may differ from `ids`."
)
END_TOKEN_FITS = Rule(f"{OP}.end_token_fits", "guard", "`end_token` fits the dtype of `ids`.")
SAME_DTYPE = Rule(f"{OP}.same_dtype", "source", "`parents` has the dtype of `ids`.")
RANK_THREE = Rule(f"{OP}.rank_three", "source", "`ids` has rank 3.")
SAME_SHAPE = Rule(f"{OP}.same_shape", "source", "`parents` has the shape of `ids`.")
LENGTHS_SHAPE = Rule(
    f"{OP}.lengths_shape", "source", "`lengths` has rank 1, and the second dimension of `ids`."
)
LENGTH_NOT_NEGATIVE = Rule(f"{OP}.length_not_negative", "guard", "No length is negative.")
PARENT_IN_RANGE = Rule(
    f"{OP}.parent_in_range", "source", "A parent that a beam follows is from 0 to the width - 1."
)


def gather_tree_with_end(
    ids: Data,
    parents: Index,
    lengths: Sizes,
    end_token: Integer,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    OPERATOR.read_profile(profile)
    ids = as_indices(OP, "ids", ids)
    parents = as_indices(OP, "parents", parents)
    lengths = as_indices(OP, "lengths", lengths)
    end_token = as_integer(OP, "end_token", end_token)

    if dtype_of(ids) not in (np.int32, np.int64):
        raise DTYPE.broken(f"ids is {ids.dtype}, not int32 or int64")
    if dtype_of(lengths) not in (np.int32, np.int64):
        raise LENGTHS_DTYPE.broken(f"lengths is {lengths.dtype}, not int32 or int64")
    if not fits(end_token, 8 * ids.itemsize):
        raise END_TOKEN_FITS.broken(f"end_token is {end_token}, and ids is {ids.dtype}")
    if dtype_of(parents) != dtype_of(ids):
        raise SAME_DTYPE.broken(f"parents is {parents.dtype}, but ids is {ids.dtype}")
    if ids.ndim != 3:
        raise RANK_THREE.broken(f"ids has shape {ids.shape}")
    if parents.shape != ids.shape:
        raise SAME_SHAPE.broken(f"parents has shape {parents.shape}, but ids has {ids.shape}")
    steps, batches, width = ids.shape
    if lengths.shape != (batches,):
        raise LENGTHS_SHAPE.broken(f"lengths has shape {lengths.shape}, for {batches} batches")
    result = new_result(OP, ids.shape, dtype_of(ids), out, [ids, parents, lengths])

    counts = lengths.tolist()
    for batch, count in enumerate(counts):
        if count < 0:
            raise LENGTH_NOT_NEGATIVE.broken(f"lengths[{batch}] is {count}")
    result[...] = end_token
    for batch, count in enumerate(counts):
        length = min(count, steps)
        for beam in range(width if length else 0):
            for step, id_ in enumerate(_path(ids, parents, batch, beam, length)):
                if id_ == end_token:
                    break
                result[step, batch, beam] = id_
    return result


def _path(ids: Tensor, parents: Tensor, batch: int, beam: int, length: int) -> list[int]:
    """The ids that lead to this beam of step `length - 1`."""
    path, width = [], ids.shape[2]
    for step in reversed(range(length)):
        at = step, batch, beam
        path.append(ids.item(at))
        if step > 0:  # step 0 has nothing before it, so its parents may hold anything
            beam = parents.item(at)
            if not 0 <= beam < width:
                raise PARENT_IN_RANGE.broken(f"parents{list(at)} is {beam}, of {width} beams")
    return path[::-1]


OPERATOR = Operator(
    functions=(gather_tree_with_end,),
    job=Job.BEAMS,
    rules=(
        DTYPE,
        LENGTHS_DTYPE,
        END_TOKEN_FITS,
        SAME_DTYPE,
        RANK_THREE,
        SAME_SHAPE,
        LENGTHS_SHAPE,
        LENGTH_NOT_NEGATIVE,
        PARENT_IN_RANGE,
    ),
    plainest={
        "ids": int64([[[1, 2]], [[3, 4]]]),
        "parents": int64([[[0, 0]], [[1, 0]]]),
        "lengths": int64([2]),
        "end_token": 9,
    },
    graph_type=OP,
    inputs=(Input("Ids", "ids"), Input("Parents", "parents"), Input("Lengths", "lengths")),
    attributes=(Attribute("end_token", "end_token"),),
    owed=Owed(IDS, max_rank=None),
)
