"""A valid call of fused_embedding_seq_pool for any shape."""

from oarlock_conformance.cases.sizing import batch, data, index, resized
from oarlock_conformance.worker.slots import Named

RANKS = (2, 3)


def call(shape: list[int]) -> Named:
    rows = resized([*shape[:-1], 1], 0, 2 * shape[0] + 1)
    return {"ids": index(rows, 7) | {"lod": batch(rows)["lod"]}, "weight": data([7, shape[-1]])}
