"""Where a view has one item twice, any of its writers may be the one that stays."""

import numpy as np

from oarlock_conformance.cases.writes import Freedom, Writes, writes_into
from oarlock_conformance.worker.slots import Named

UNDER_STRICT = False


def _writes(args: Named) -> Writes:
    value = np.asarray(args["value"])
    strides = [np.asarray(stride).item() for stride in args["strides"]]
    places = np.full(value.shape, args.get("offset", 0))
    for at, stride in zip(np.indices(value.shape), strides):
        places += at * stride
    return writes_into(args["x"], places, value, False)


allows = {"strided_copy": Freedom(_writes)}
