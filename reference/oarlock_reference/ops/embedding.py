"""embedding looks ids up in a table, and gives zeros for the padding id."""

import numpy as np

from oarlock_reference.spec import (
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
    indices,
    new_result,
)
from oarlock_reference.spec.gradients import adjoint, gradient_record
from oarlock_reference.spec.lod import tensor_and_lod, with_lod
from oarlock_reference.spec.owed import FLOATS, Owed
from oarlock_reference.spec.plainest import int64, matrix
from oarlock_reference.spec.ragged import Ragged
from oarlock_reference.spec.roles import Data, Ids, Index, Padding

OP = "embedding"
NO_PADDING = -1
WEIGHT_RANK_TWO = Rule(f"{OP}.weight_rank_two", "source", "`weight` has rank 2.")
IDS_DTYPE = Rule(f"{OP}.ids_dtype", "source", "`ids` is int32 or int64.", UnimplementedError)
ID_IN_RANGE = Rule(
    f"{OP}.id_in_range",
    "source",
    "Each id is from 0 to the last row of `weight`, or equals a `padding_idx` that is not -1.",
)
# These say how training updates the table, and which servers hold it.
TRAINING_ATTRIBUTES = (
    *("is_sparse", "is_distributed", "remote_prefetch", "trainer_id", "slot"),
    *("epmap", "table_names", "height_sections"),
)


def embedding(
    ids: Ids,
    weight: Data,
    padding_idx: Padding = -1,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor | Ragged:
    OPERATOR.read_profile(profile)
    ids, lod = tensor_and_lod(OP, "ids", ids, out, as_indices)
    weight = as_tensor(OP, "weight", weight)
    padding_idx = as_integer(OP, "padding_idx", NO_PADDING if padding_idx is None else padding_idx)

    if weight.ndim != 2:
        raise WEIGHT_RANK_TWO.broken(f"weight has shape {weight.shape}")
    if dtype_of(ids) not in (np.int32, np.int64):
        raise IDS_DTYPE.broken(f"ids is {ids.dtype}, not int32 or int64")
    rows, width = weight.shape
    result = new_result(OP, (*ids.shape, width), dtype_of(weight), out, [ids, weight])

    zero = np.zeros((), result.dtype)
    for at in indices(ids.shape):
        row = int(ids[at])
        is_padding = row == padding_idx and padding_idx != NO_PADDING
        if not (is_padding or 0 <= row < rows):
            raise ID_IN_RANGE.broken(f"ids{list(at)} is {row}, and weight has {rows} rows")
        for column in range(width):
            result[*at, column] = zero if is_padding else weight[row, column]
    return with_lod(result, ids, lod)


OPERATOR = Operator(
    functions=(embedding,),
    job=Job.TAKE,
    rules=(WEIGHT_RANK_TWO, IDS_DTYPE, ID_IN_RANGE),
    plainest={"ids": int64([[1, 0]]), "weight": matrix()},
    graph_type="lookup_table_v2",
    inputs=(Input("Ids", "ids"), Input("W", "weight")),
    attributes=(
        Attribute("padding_idx", "padding_idx", required=False),
        *(Attribute(name, None, required=False) for name in TRAINING_ATTRIBUTES),
    ),
    pir={OP: {"x": "ids"}},
    owed=Owed(("float16", "float32")),
    indexed_sizes=lambda args: args["weight"].shape[:1],
)


def embedding_grad(
    ids: Index,
    weight: Data,
    out_grad: Data,
    padding_idx: Padding = -1,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """embedding_grad adds up the gradients of each id, as a dense table."""
    (result,) = adjoint(
        GRADIENT,
        embedding,
        out,
        profile,
        ids=ids,
        weight=weight,
        out_grad=out_grad,
        padding_idx=padding_idx,
    )
    return result


GRADIENT = gradient_record(OPERATOR, embedding_grad, sums=True, dtypes=FLOATS)
