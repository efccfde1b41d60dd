"""Paddle's own kernels, called below its Python wrappers."""

from functools import partial
from typing import Any

import numpy as np
import paddle

from oarlock_conformance.bench.contenders import Contender, map_tensors
from oarlock_conformance.bench.record import Args
from oarlock_conformance.bench.workloads import BENCHMARKS

VERSION = paddle.__version__


def ways(op: str) -> list[str]:
    return [VERSION] if BENCHMARKS[op].paddle else []


def contender(op: str, way: str, args: Args, threads: int) -> Contender:
    paddle.set_device("cpu")
    paddle.base.core.set_num_threads(threads)
    inputs: list[tuple[Any, Any]] = []  # each tensor, with the array that it is a copy of

    def as_paddle(value: Any) -> Any:
        if isinstance(value, tuple):  # data and LoD
            tensor = as_paddle(value[0])
            tensor.get_tensor().set_lod([level.tolist() for level in value[1]])
            return tensor
        if isinstance(value, list):
            return [as_paddle(entry) for entry in value]
        if not isinstance(value, np.ndarray):
            return value
        inputs.append((paddle.to_tensor(value), value))
        return inputs[-1][0]

    def as_array(tensor: Any) -> Any:
        """`numpy()` copies, and would hide a view. So a view gives the array that it shows."""
        viewed = [array for each, array in inputs if tensor._is_shared_buffer_with(each)]
        return viewed[0] if viewed else tensor.numpy()

    prepare = BENCHMARKS[op].paddle
    if not (call := prepare and prepare(paddle, *map(as_paddle, args.values()))):
        raise NotImplementedError("this release has no such kernel")
    return Contender(f"paddle {way}", "peer", call, partial(map_tensors, as_array))
