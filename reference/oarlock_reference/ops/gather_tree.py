"""gather_tree follows each beam of a beam search back from the last step."""

import numpy as np

from oarlock_reference.spec import (
    PADDLE_3_3,
    Input,
    Job,
    Operator,
    Rule,
    Tensor,
    as_indices,
    dtype_of,
    indices,
    new_result,
)
from oarlock_reference.spec.owed import IDS, Owed
from oarlock_reference.spec.plainest import int64
from oarlock_reference.spec.roles import Data, Index

OP = "gather_tree"
IDS_NOT_NULL = Rule(f"{OP}.ids_not_null", "source", "`ids` is neither None nor empty.")
PARENTS_NOT_NULL = Rule(f"{OP}.parents_not_null", "source", "`parents` is neither None nor empty.")
RANK_THREE = Rule(f"{OP}.rank_three", "guard", "Both have rank 3.")
DTYPE = Rule(f"{OP}.dtype", "guard", "`ids` is int32 or int64.")
SAME_SHAPE = Rule(f"{OP}.same_shape", "framework", "Both have the same shape.")
SAME_DTYPE = Rule(f"{OP}.same_dtype", "framework", "Both have the same dtype.")
PARENT_BELOW_WIDTH = Rule(
    f"{OP}.parent_below_width", "source", "A parent that a beam follows is less than the width."
)
PARENT_NOT_NEGATIVE = Rule(
    f"{OP}.parent_not_negative",
    "guard",
    "A parent that a beam follows is at least 0.",
    origin_from={PADDLE_3_3: "source"},
)


def gather_tree(
    ids: Data, parents: Index, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    profile = OPERATOR.read_profile(profile)
    ids = None if ids is None else as_indices(OP, "ids", ids)
    parents = None if parents is None else as_indices(OP, "parents", parents)

    empty_is_null = profile < PADDLE_3_3
    if ids is None or (ids.size == 0 and empty_is_null):
        raise IDS_NOT_NULL.broken(
            "ids is None or empty", allowed_by=None if ids is None else PADDLE_3_3
        )
    if parents is None or (parents.size == 0 and empty_is_null):
        raise PARENTS_NOT_NULL.broken(
            "parents is None or empty", allowed_by=None if parents is None else PADDLE_3_3
        )
    if ids.ndim != 3 or parents.ndim != 3:
        raise RANK_THREE.broken(f"ids has shape {ids.shape}, and parents {parents.shape}")
    if dtype_of(ids) not in (np.int32, np.int64):
        raise DTYPE.broken(f"ids is {ids.dtype}")
    if ids.shape != parents.shape:
        raise SAME_SHAPE.broken(f"ids has shape {ids.shape}, but parents {parents.shape}")
    if dtype_of(ids) != dtype_of(parents):
        raise SAME_DTYPE.broken(f"ids is {ids.dtype}, but parents {parents.dtype}")
    result = new_result(OP, ids.shape, dtype_of(ids), out, [ids, parents])

    steps, batches, width = ids.shape
    for batch, beam in indices([batches, width] if steps else [0]):
        on_path = beam
        for step in reversed(range(steps)):
            result[step, batch, beam] = ids[step, batch, on_path]
            if step > 0:  # step 0 has nothing before it, so its parents may hold anything
                parent = int(parents[step, batch, on_path])
                where = [step, batch, on_path]
                if parent >= width:
                    raise PARENT_BELOW_WIDTH.broken(f"parents{where} is {parent}, of {width} beams")
                if parent < 0:
                    raise PARENT_NOT_NEGATIVE.broken(f"parents{where} is {parent}")
                on_path = parent
    return result


OPERATOR = Operator(
    functions=(gather_tree,),
    job=Job.BEAMS,
    rules=(
        IDS_NOT_NULL,
        PARENTS_NOT_NULL,
        RANK_THREE,
        DTYPE,
        SAME_SHAPE,
        SAME_DTYPE,
        PARENT_BELOW_WIDTH,
        PARENT_NOT_NEGATIVE,
    ),
    plainest={"ids": int64([[[1, 2]], [[3, 4]]]), "parents": int64([[[0, 0]], [[1, 0]]])},
    graph_type=OP,
    inputs=(Input("Ids", "ids"), Input("Parents", "parents")),
    owed=Owed(IDS, max_rank=None),
    indexed_sizes=lambda args: args["parents"].shape[2:],
)
