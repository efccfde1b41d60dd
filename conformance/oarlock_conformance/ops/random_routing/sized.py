"""A valid call of random_routing for any shape."""

from oarlock_conformance.cases.sizing import data, index
from oarlock_conformance.worker.slots import Named

RANKS = (1,)


def call(shape: list[int]) -> Named:
    pairs = [*shape, 2]
    return {"topk_idx": index(pairs, 8), "topk_value": data(pairs, 3), "prob": data(shape, 5)}
