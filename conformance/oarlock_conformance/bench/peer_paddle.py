"""Paddle's own kernels, called below its Python wrappers."""

from collections.abc import Iterator
from functools import partial

import paddle
from paddle import _C_ops, _legacy_C_ops, to_tensor

from oarlock_conformance.bench.contenders import Contender
from oarlock_conformance.bench.workloads import Args

VERSION = paddle.__version__


def contenders(op: str, args: Args, threads: int) -> Iterator[Contender]:
    paddle.set_device("cpu")
    paddle.base.core.set_num_threads(threads)
    if op == "gather_tree":
        call = partial(_C_ops.gather_tree, to_tensor(args["ids"]), to_tensor(args["parents"]))
    elif op == "expand_v2":
        call = partial(_C_ops.expand, to_tensor(args["x"]), args["shape"])
    elif op == "concat":
        call = partial(_C_ops.concat, [to_tensor(x) for x in args["xs"]], args["axis"])
    elif op == "sequence_enumerate" and hasattr(_legacy_C_ops, op):
        x = to_tensor(args["x"][0])
        x.get_tensor().set_lod([level.tolist() for level in args["x"][1]])
        attrs = "win_size", args["win_size"], "pad_value", args["pad_value"]
        call = partial(_legacy_C_ops.sequence_enumerate, x, *attrs)
    else:
        return
    yield Contender(f"paddle {VERSION}", "peer", call, lambda tensor: tensor.numpy())
