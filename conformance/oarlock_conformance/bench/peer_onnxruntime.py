"""One-node ONNX Runtime sessions, with their inputs bound beforehand."""

from collections.abc import Iterator
from functools import partial

from oarlock_conformance.adapters import _onnx
from oarlock_conformance.bench.contenders import Contender
from oarlock_conformance.bench.record import Args
from oarlock_conformance.bench.workloads import BENCHMARKS

VERSION = _onnx.VERSIONS["onnxruntime"]


def contenders(op: str, args: Args, threads: int) -> Iterator[Contender]:
    if not (make_node := BENCHMARKS[op].onnx):
        return
    node = make_node(*args.values())
    model = _onnx.one_node_model(node.op_type, node.feed, node.constants, **node.attributes)
    session = _onnx.new_session(model, threads)
    binding = session.io_binding()
    for name, x in node.feed.items():
        binding.bind_cpu_input(name, x)
    binding.bind_output("out")
    call = partial(session.run_with_iobinding, binding)
    yield Contender(
        "onnxruntime", "recycling peer", call, lambda _: binding.get_outputs()[0].numpy()
    )
