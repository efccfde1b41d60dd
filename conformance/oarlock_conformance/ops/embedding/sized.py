"""A valid call of embedding for any shape."""

from oarlock_conformance.cases.sizing import data, index
from oarlock_conformance.worker.slots import Named


def call(shape: list[int]) -> Named:
    padding = {"padding_idx": 1} if len(shape) % 2 else {}
    return {"ids": index([*shape[:-1], 2], 7), "weight": data([7, shape[-1]])} | padding
