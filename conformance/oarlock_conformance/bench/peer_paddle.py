"""Paddle's own kernels, called below its Python wrappers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import paddle

from oarlock_conformance.bench.contenders import Contender
from oarlock_conformance.bench.record import Args
from oarlock_conformance.bench.workloads import BENCHMARKS

VERSION = paddle.__version__


def contenders(op: str, args: Args, threads: int) -> Iterator[Contender]:
    paddle.set_device("cpu")
    paddle.base.core.set_num_threads(threads)
    prepare = BENCHMARKS[op].paddle
    if prepare and (call := prepare(paddle, *map(_as_paddle, args.values()))):
        yield Contender(f"paddle {VERSION}", "peer", call, lambda tensor: tensor.numpy())


def _as_paddle(value: Any) -> Any:
    if isinstance(value, tuple):  # data and LoD
        tensor = paddle.to_tensor(value[0])
        tensor.get_tensor().set_lod([level.tolist() for level in value[1]])
        return tensor
    if isinstance(value, list):
        return [_as_paddle(entry) for entry in value]
    return paddle.to_tensor(value) if isinstance(value, np.ndarray) else value
