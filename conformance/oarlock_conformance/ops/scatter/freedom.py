"""Any of the writers of a place may be the one that stays, and a sum may be in any order."""

import numpy as np

from oarlock_conformance.cases.writes import Freedom, Writes, positions_in, writes_into
from oarlock_conformance.worker.slots import Named

UNDER_STRICT = False


def _writes(args: Named) -> Writes:
    x, index = np.asarray(args["x"]), np.ravel(args["index"])
    places = positions_in(x)[index]
    updates = np.ravel(args["updates"])[: places.size].reshape(places.shape)
    return writes_into(np.zeros_like(x), places, updates, not args.get("overwrite", True))


allows = Freedom(_writes)
