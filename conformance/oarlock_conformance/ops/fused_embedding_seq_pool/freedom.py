"""A sum may be taken in any order."""

import math

import numpy as np

from oarlock_conformance.cases.writes import Freedom, Writes
from oarlock_conformance.worker.slots import Named

UNDER_STRICT = False


def _writes(args: Named) -> Writes:
    (ids, (offsets,)), weight = args["ids"], np.asarray(args["weight"])
    ids = np.reshape(ids, (len(ids), math.prod(np.shape(ids)[1:])))
    padding = args.get("padding_idx", -1)
    steps, slots = np.nonzero((ids != padding) | (padding == -1))
    sequences = np.searchsorted(offsets, steps, side="right") - 1
    width = weight.shape[1]
    places = ((sequences * ids.shape[1] + slots) * width)[:, None] + np.arange(width)
    return Writes(places.ravel(), weight[ids[steps, slots]].ravel(), True)


allows = Freedom(_writes)
