"""ONNX Runtime sessions, made and with their inputs bound beforehand."""

from functools import partial
from typing import Any

from oarlock_conformance.adapters.onnx import models
from oarlock_conformance.bench.contenders import Contender, map_tensors
from oarlock_conformance.bench.record import Args
from oarlock_conformance.bench.workloads import BENCHMARKS
from oarlock_conformance.worker.slots import as_list
from oarlock_conformance.worker.wire import arrays_in

VERSION = models.VERSIONS["onnxruntime"]


def ways(op: str) -> list[str]:
    return [*BENCHMARKS[op].onnx]


def contender(op: str, way: str, args: Args, threads: int) -> Contender:
    graph = models.Graph(arrays_in(args))
    result = BENCHMARKS[op].onnx[way](graph.node, *args.values())
    outputs = as_list(result)
    session = models.new_session(graph.model(outputs), threads)
    binding = session.io_binding()
    for name, x in graph.feed.items():
        binding.bind_cpu_input(name, x)
    for name in outputs:
        binding.bind_output(name)

    def as_arrays(_: None) -> Any:
        values = dict(zip(outputs, binding.get_outputs()))
        return map_tensors(lambda name: values[name].numpy(), result)

    call = partial(session.run_with_iobinding, binding)
    return Contender(f"onnxruntime {way}", "recycling peer", call, as_arrays)
