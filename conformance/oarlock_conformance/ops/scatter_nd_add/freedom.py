"""A sum may be taken in any order."""

import numpy as np

from oarlock_conformance.cases.writes import Freedom, Writes, positions_in, writes_into
from oarlock_conformance.worker.slots import Named

UNDER_STRICT = True


def _writes(args: Named) -> Writes:
    x, index = args["x"], np.asarray(args["index"])
    places = positions_in(x)[tuple(np.moveaxis(index, -1, 0))]
    return writes_into(x, np.broadcast_to(places, np.shape(args["updates"])), args["updates"], True)


allows = Freedom(_writes)
