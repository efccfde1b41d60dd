"""torch's functions, and idioms where it has none."""

from functools import partial
from typing import Any

import numpy as np
import torch

from oarlock_conformance.bench.contenders import Contender, map_tensors
from oarlock_conformance.bench.record import Args
from oarlock_conformance.bench.workloads import BENCHMARKS
from oarlock_conformance.worker.wire import dtype_named

VERSION = torch.__version__


def ways(op: str) -> list[str]:
    return [*BENCHMARKS[op].torch]


def contender(op: str, way: str, args: Args, threads: int) -> Contender:
    torch.set_num_threads(threads)
    call = BENCHMARKS[op].torch[way](torch, *map(_as_torch, args.values()))
    return Contender(f"torch {way}", "peer", call, partial(map_tensors, _as_array))


def _as_array(tensor: Any) -> Any:
    if isinstance(tensor, torch.Tensor) and tensor.dtype == torch.bfloat16:
        return tensor.view(torch.int16).numpy().view(dtype_named("bfloat16"))
    return np.asarray(tensor)


def _as_torch(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_as_torch(entry) for entry in value]
    if isinstance(value, np.ndarray) and value.dtype.name == "bfloat16":
        return torch.from_numpy(value.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(value) if isinstance(value, np.ndarray) else value
