"""Any of the writers of a place may be the one that stays, and a sum may be in any order."""

import numpy as np

from oarlock_conformance.cases.writes import Freedom, Writes, positions_in, writes_into
from oarlock_conformance.worker.slots import Named
from oarlock_conformance.worker.wire import Tensor

UNDER_STRICT = False


def _writes(args: Named) -> Writes:
    x, index = args["x"], np.asarray(args["index"])
    at: list[Tensor] = list(np.indices(index.shape))
    items = np.asarray(args["value"])[tuple(at)]
    at[int(args["axis"])] = index
    return writes_into(x, positions_in(x)[tuple(at)], items, args.get("reduce") == "add")


allows = {"put_along_axis": Freedom(_writes)}
