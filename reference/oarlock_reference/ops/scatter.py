"""scatter copies a tensor, with the rows that an index names replaced or summed anew."""

import numpy as np

from oarlock_reference.spec import (
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    OutOfRangeError,
    Rule,
    Tensor,
    as_flag,
    as_indices,
    as_tensor,
    indices,
)
from oarlock_reference.spec.owed import NUMBERS, Owed
from oarlock_reference.spec.plainest import int64, matrix
from oarlock_reference.spec.roles import Data, Flag, Index
from oarlock_reference.spec.taking import IndexRules
from oarlock_reference.spec.writing import (
    SUMMABLE,
    check_same_dtype,
    check_summable,
    copy_of,
    written,
)

OP = "scatter"
HAS_ROWS = Rule(f"{OP}.has_rows", "guard", "`x` has rank 1 or more.")
INDEX_SHAPE = Rule(f"{OP}.index_shape", "source", "`index` has shape `[]`, `[n]` or `[n, 1]`.")
UPDATES_RANK = Rule(
    f"{OP}.updates_rank", "source", "`updates` has the rank of `x`, or one less for a 0-d index."
)
UPDATES_COUNT = Rule(
    f"{OP}.updates_count",
    "source",
    "`updates` has a row for each index. From paddle-3.3 it may have more, which are not read.",
)
ROW_SHAPE = Rule(f"{OP}.row_shape", "source", "Its rows have the shape of those of `x`.")
LONE_ROW_SHAPE = Rule(f"{OP}.lone_row_shape", "guard", "For a 0-d index, it has that shape itself.")
SAME_DTYPE = Rule(f"{OP}.same_dtype", "framework", "`updates` has the dtype of `x`.")
DTYPE = Rule(f"{OP}.dtype", "guard", f"Without `overwrite`, `x` is {SUMMABLE}.")
INDEX_RULES = IndexRules(OP, OutOfRangeError, if_empty="source")


def scatter(
    x: Data,
    index: Index,
    updates: Data,
    overwrite: Flag = True,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    profile = OPERATOR.read_profile(profile)
    x = as_tensor(OP, "x", x)
    index = as_indices(OP, "index", index)
    updates = as_tensor(OP, "updates", updates)
    overwrite = as_flag(OP, "overwrite", overwrite)

    if x.ndim == 0:
        raise HAS_ROWS.broken("x has rank 0")
    if index.shape[1:] not in ((), (1,)):
        raise INDEX_SHAPE.broken(f"index has shape {index.shape}")
    given = updates if index.ndim else updates[np.newaxis]
    shapes = f"updates has shape {updates.shape}, index {index.shape} and x {x.shape}"
    if given.ndim != x.ndim:
        raise UPDATES_RANK.broken(shapes)
    if len(given) < index.size:
        raise UPDATES_COUNT.broken(shapes)
    if len(given) > index.size and profile < PADDLE_3_3:
        raise UPDATES_COUNT.broken(shapes, allowed_by=PADDLE_3_3)
    if given.shape[1:] != x.shape[1:]:
        raise (ROW_SHAPE if index.ndim else LONE_ROW_SHAPE).broken(shapes)
    check_same_dtype(SAME_DTYPE, "updates", updates, x)
    if not overwrite:
        check_summable(DTYPE, x)
    INDEX_RULES.check_dtype(index)
    rows = INDEX_RULES.read(index, x.shape[:1], x, profile)
    result = copy_of(OP, x, out, [x, index, updates], updates.size)

    if not overwrite:
        for row in rows:
            result[row] = 0
    writes = (
        ((row, *at), given[n, *at]) for n, row in enumerate(rows) for at in indices(x.shape[1:])
    )
    return written(result, writes, adds=not overwrite)


OPERATOR = Operator(
    functions=(scatter,),
    job=Job.WRITE,
    rules=(
        *(HAS_ROWS, INDEX_SHAPE, UPDATES_RANK, UPDATES_COUNT, ROW_SHAPE, LONE_ROW_SHAPE),
        *(SAME_DTYPE, DTYPE, *INDEX_RULES.in_order),
    ),
    plainest={"x": matrix(), "index": int64([1]), "updates": matrix(6)[:1]},
    graph_type=OP,
    inputs=(Input("X", "x"), Input("Ids", "index"), Input("Updates", "updates")),
    attributes=(Attribute("overwrite", "overwrite", required=False),),
    owed=Owed(NUMBERS),
    indexed_sizes=lambda args: args["x"].shape[:1],
)
