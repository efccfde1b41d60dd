"""One-node ONNX Runtime sessions, with their inputs bound beforehand."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from oarlock_conformance.adapters import _onnx
from oarlock_conformance.bench.contenders import Contender
from oarlock_conformance.bench.workloads import Args

VERSION = _onnx.VERSIONS["onnxruntime"]


def contenders(op: str, args: Args, threads: int) -> Iterator[Contender]:
    if op == "expand_v2":
        feed = {"x": args["x"]}
        model = _onnx.one_node_model("Expand", feed, {"shape": np.array(args["shape"])})
    elif op == "concat":
        feed = {f"x{i}": x for i, x in enumerate(args["xs"])}
        model = _onnx.one_node_model("Concat", feed, {}, axis=args["axis"])
    else:
        return
    session = _onnx.new_session(model, threads)
    binding = session.io_binding()
    for name, x in feed.items():
        binding.bind_cpu_input(name, x)
    binding.bind_output("out")
    call = partial(session.run_with_iobinding, binding)
    yield Contender(
        "onnxruntime", "recycling peer", call, lambda _: binding.get_outputs()[0].numpy()
    )
