"""ONNX Runtime sessions, made and with their inputs bound beforehand."""

from functools import partial
from typing import Any

import numpy as np
from onnx import helper, numpy_helper

from oarlock_conformance.adapters.onnx import models
from oarlock_conformance.bench.contenders import Contender, map_tensors
from oarlock_conformance.bench.record import Args
from oarlock_conformance.bench.workloads import BENCHMARKS
from oarlock_conformance.worker.wire import arrays_in

VERSION = models.VERSIONS["onnxruntime"]


class Graph:
    def __init__(self, args: Args) -> None:
        self._tensors = {id(array) for array in arrays_in(args)}
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self.feed: dict[str, Any] = {}

    def node(self, op_type: str, *inputs: Any, outputs: int = 0, **attributes: Any) -> Any:
        names = [f"out{len(self._nodes)}_{i}" for i in range(outputs or 1)]
        self._nodes.append(
            helper.make_node(op_type, [*map(self._name, inputs)], names, **attributes)
        )
        return names if outputs else names[0]

    def _name(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        if id(value) in self._tensors:
            self.feed[name := f"in{id(value)}"] = value
        else:
            name = f"constant{len(self._constants)}"
            self._constants.append(numpy_helper.from_array(np.array(value), name))
        return name

    def model(self, outputs: list[str]) -> bytes:
        inputs = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in self.feed.items()
        ]
        results = [*map(helper.make_empty_tensor_value_info, outputs)]
        graph = helper.make_graph(self._nodes, "race", inputs, results, self._constants)
        opsets = [helper.make_opsetid("", models.OPSET)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        return bytes(model.SerializeToString())


def ways(op: str) -> list[str]:
    return [*BENCHMARKS[op].onnx]


def contender(op: str, way: str, args: Args, threads: int) -> Contender:
    graph = Graph(args)
    result = BENCHMARKS[op].onnx[way](graph.node, *args.values())
    outputs = result if isinstance(result, list) else [result]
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
