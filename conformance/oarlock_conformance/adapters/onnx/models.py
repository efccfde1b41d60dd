"""Builds and runs ONNX models."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Iterable
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import

import numpy as np
import onnx
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as errors

from oarlock_conformance.adapters.arrays import (
    as_bfloat16,
    as_bits,
    is_bfloat16,
    require_contiguous,
)
from oarlock_conformance.adapters.errors import memory_errors
from oarlock_conformance.adapters.sizes import as_one_array, is_constant
from oarlock_conformance.worker.wire import FLOAT8

OPSET = 13
VERSIONS = {"onnx": onnx.__version__, "onnxruntime": onnxruntime.__version__}
REFUSALS = (
    errors.Fail,
    errors.InvalidArgument,
    errors.InvalidGraph,
    errors.RuntimeException,
    ValueError,
    RuntimeError,
)


class Graph:
    """An input of a node is an earlier output, one of the fed arrays, or else a constant."""

    def __init__(self, fed: Iterable[Any]) -> None:
        self._names = {id(array): f"x{i}" for i, array in enumerate(fed)}
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self.feed: dict[str, Any] = {}  # an array that is used twice is one input

    def node(self, op_type: str, *inputs: Any, outputs: int = 0, **attributes: Any) -> Any:
        """Gives its output, or with `outputs` a list of that many."""
        names = [f"out{len(self._nodes)}_{i}" for i in range(outputs or 1)]
        node = onnx.helper.make_node(op_type, [*map(self._name, inputs)], names, **attributes)
        self._nodes.append(node)
        return names if outputs else names[0]

    def model(self, outputs: list[str]) -> bytes:
        helper = onnx.helper
        inputs = [
            helper.make_tensor_value_info(k, type_of(x), x.shape) for k, x in self.feed.items()
        ]
        results = [*map(helper.make_empty_tensor_value_info, outputs)]
        graph = helper.make_graph(self._nodes, "graph", inputs, results, self._constants)
        opsets = [helper.make_opsetid("", OPSET)]
        return bytes(
            helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()
        )

    def _name(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        if id(value) in self._names:
            self.feed[name := self._names[id(value)]] = value
        else:
            name = f"constant{len(self._constants)}"
            self._constants.append(onnx.numpy_helper.from_array(np.array(value), name))
        return name


def new_session(model: bytes | str, threads: int = 1) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    except errors.NotImplemented as error:
        raise NotImplementedError(str(error)) from None


def loaded(model: bytes | str) -> Callable[[dict[str, Any]], list[Any]]:
    with memory_errors():
        session = new_session(model)

    def run_on(feed: dict[str, Any]) -> list[Any]:
        with memory_errors():
            inputs = {each.name: _value_of(feed[each.name]) for each in session.get_inputs()}
            return [_array_of(value) for value in session.run_with_ort_values(None, inputs)]

    return run_on


def run(model: bytes | str, feed: dict[str, Any]) -> list[Any]:
    for array in feed.values():
        require_contiguous(array, "ONNX Runtime")
    return loaded(model)(feed)


def type_of(array: Any) -> Any:
    if array.dtype.name in FLOAT8:
        raise NotImplementedError(f"opset {OPSET} has no float8")
    if is_bfloat16(array):
        return onnx.TensorProto.BFLOAT16
    return onnx.helper.np_dtype_to_tensor_dtype(array.dtype)


def _value_of(array: Any) -> Any:
    return onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type(as_bits(array), type_of(array))


def _array_of(value: Any) -> Any:
    if value.element_type() != onnx.TensorProto.BFLOAT16:
        return value.numpy()
    bits = np.empty(value.shape(), np.uint16)
    ctypes.memmove(bits.ctypes.data, value.data_ptr(), bits.nbytes)
    return as_bfloat16(bits)


def run_node(op_type: str, *arguments: Any, outputs: int = 1, **attributes: Any) -> list[Any]:
    """Tensors are fed, and lists of integers are constants."""
    arrays = [*map(as_one_array, arguments)]
    graph = Graph(x for x, given in zip(arrays, arguments) if not is_constant(given))
    names = graph.node(op_type, *arrays, outputs=outputs, **attributes)
    return run(graph.model(names), graph.feed)
