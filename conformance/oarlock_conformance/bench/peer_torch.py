"""torch's functions, and idioms where it has none."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from oarlock_conformance.bench.contenders import Contender
from oarlock_conformance.bench.record import Args
from oarlock_conformance.bench.workloads import BENCHMARKS

VERSION = torch.__version__


def contenders(op: str, args: Args, threads: int) -> Iterator[Contender]:
    torch.set_num_threads(threads)
    for label, prepare in BENCHMARKS[op].torch.items():
        yield Contender(f"torch {label}", "peer", prepare(torch, *map(_as_torch, args.values())))


def _as_torch(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_as_torch(entry) for entry in value]
    return torch.from_numpy(value) if isinstance(value, np.ndarray) else value
