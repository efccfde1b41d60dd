from typing import Any

import numpy as np

from oarlock import limit_by_capacity
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes


def each_worker_alone(expert_count: Tensor, capacity: Tensor, n_worker: int) -> Any:
    limit_by_capacity(expert_count, capacity, n_worker)
    return np.minimum(expert_count, np.resize(capacity, expert_count.shape))


NOTES = Notes(
    races={"expert_count": lambda x: limit_by_capacity(x, x[:4], len(x) // 4)},
    misreadings={"limits each worker alone": each_worker_alone},
)
