"""The few boxes that pass a limit, and a few, half or most of a tensor."""

from functools import partial

import numpy as np

from oarlock_conformance.bench.record import Benchmark, timed
from oarlock_conformance.bench.tensors import Drawn, in_paddle, in_torch, workloads

MASKS = [Drawn([1, 100], "bool"), Drawn([8400, 80], "bool", 0.01)]
MASKS += [Drawn([64, 16384], "bool", share) for share in (0.01, 0.5, 0.99)]
BENCHMARK = {
    "nonzero": Benchmark(
        workloads(*({"x": mask} for mask in MASKS)),
        numpy={"argwhere": timed(np.argwhere)},
        torch=in_torch("nonzero"),
        paddle=in_paddle("nonzero"),
    ),
    "masked_select": Benchmark(
        workloads(*({"x": Drawn(mask.shape), "mask": mask} for mask in MASKS)),
        numpy={
            "index": lambda x, mask: partial(x.__getitem__, mask),
            "extract": lambda x, mask: partial(np.extract, mask, x),
        },
        torch=in_torch("masked_select"),
        paddle=in_paddle("masked_select"),
    ),
}
