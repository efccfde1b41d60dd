"""torch's functions, and idioms where it has none."""

from typing import Any

import numpy as np
import torch

from oarlock_conformance.bench.contenders import Contender
from oarlock_conformance.bench.record import Args
from oarlock_conformance.bench.workloads import BENCHMARKS

VERSION = torch.__version__


def ways(op: str) -> list[str]:
    return [*BENCHMARKS[op].torch]


def contender(op: str, way: str, args: Args, threads: int) -> Contender:
    torch.set_num_threads(threads)
    call = BENCHMARKS[op].torch[way](torch, *map(_as_torch, args.values()))
    return Contender(f"torch {way}", "peer", call)


def _as_torch(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_as_torch(entry) for entry in value]
    return torch.from_numpy(value) if isinstance(value, np.ndarray) else value
