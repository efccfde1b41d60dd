"""A valid call of where for any shape and axis."""

from oarlock_conformance.cases.sizing import data, index
from oarlock_conformance.worker.slots import Named


def call(shape: list[int]) -> Named:
    return {"condition": index(shape, 2) | {"dtype": "bool"}, "x": data(shape), "y": data(shape)}


ROOMY = {"where": call([2, 18])}
