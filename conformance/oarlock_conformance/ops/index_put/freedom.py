"""Any of the writers of a place may be the one that stays, and a sum may be in any order."""

import numpy as np

from oarlock_conformance.cases.writes import Freedom, Writes, positions_in, writes_into
from oarlock_conformance.worker.slots import Named

UNDER_STRICT = False


def _writes(args: Named) -> Writes:
    x, value = args["x"], np.asarray(args["value"])
    places = positions_in(x)[tuple(args["indices"])]
    items = value.reshape(()) if value.size == 1 else value
    return writes_into(x, places, items, args.get("accumulate", False))


allows = Freedom(_writes)
