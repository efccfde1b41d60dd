"""Compiles and runs OpenVINO models."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import Any

# OpenVINO reports usage through this package on import, and does without it when it is absent.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import numpy as np
import openvino
from openvino import opset13 as ops
from openvino.utils.node_factory import NodeFactory
from openvino.utils.types import get_element_type

from oarlock_conformance.adapters.arrays import (
    as_bfloat16,
    as_bits,
    is_bfloat16,
    require_dense,
)
from oarlock_conformance.adapters.errors import memory_errors

__all__ = ["ops"]

VERSION = openvino.__version__.partition("-")[0]
REFUSALS = (ValueError, RuntimeError)
CORE = openvino.Core()
FedModel = tuple[Any, dict[str, Any]]  # a model, and its inputs by name


class Graph:
    """An input of a node is an earlier output, one of the fed arrays, or else a constant."""

    def __init__(self, fed: Iterable[Any]) -> None:
        self._names = {id(array): f"x{i}" for i, array in enumerate(fed)}
        self._parameters: dict[str, Any] = {}
        self._feed: dict[str, Any] = {}  # an array that is used twice is one input

    def input(self, value: Any) -> Any:
        if isinstance(value, openvino.Output):
            return value
        if not (name := self._names.get(id(value))):
            return constant(np.array(value)).output(0)
        if name not in self._feed:
            self._feed[name] = require_dense(value, "OpenVINO")
            self._parameters[name] = ops.parameter(
                value.shape, element_type(value.dtype), name=name
            )
        return self._parameters[name].output(0)

    def node(self, op_type: str, *inputs: Any, outputs: int = 0, **attributes: Any) -> Any:
        """Gives its output, or with `outputs` a list of them."""
        made = NodeFactory("opset16").create(op_type, [*map(self.input, inputs)], attributes)
        return made.outputs() if outputs else made.output(0)

    def model(self, outputs: list[Any]) -> FedModel:
        return openvino.Model(outputs, [*self._parameters.values()]), self._feed


def compile_model(model: Any, threads: int = 0) -> Any:
    """Held to one thread, OpenVINO loses the errors that its nodes raise, so that is no default."""
    # By default it would compute float32 in bfloat16 on CPUs that have it.
    settings = {"INFERENCE_NUM_THREADS": threads, "EXECUTION_MODE_HINT": "ACCURACY"}
    return CORE.compile_model(model, "CPU", settings | {"ENABLE_CPU_PINNING": False})


def tensor_of(array: Any) -> Any:
    if not is_bfloat16(array):
        return openvino.Tensor(np.array(array))  # a copy, since it needs a writable one
    tensor = openvino.Tensor(openvino.Type.bf16, array.shape)
    tensor.data.view(np.uint16)[...] = as_bits(array)
    return tensor


def constant(array: Any) -> Any:
    return openvino.op.Constant(tensor_of(array))


def loaded(model: Any) -> Callable[[dict[str, Any]], list[Any]]:
    with memory_errors():
        compiled = compile_model(model)

    def run_on(feed: dict[str, Any]) -> list[Any]:
        with memory_errors():
            names = [(port.get_names() & feed.keys()).pop() for port in compiled.inputs]
            results = compiled([tensor_of(feed[name]) for name in names])
        return [
            as_bfloat16(results[i]) if port.element_type == openvino.Type.bf16 else results[i]
            for i, port in enumerate(compiled.outputs)
        ]

    return run_on


def run(model: Any, feed: dict[str, Any]) -> list[Any]:
    return loaded(model)(feed)


def element_type(dtype: Any) -> Any:
    try:
        return openvino.Type.bf16 if dtype.name == "bfloat16" else get_element_type(dtype)
    except openvino.exceptions.OVTypeError:
        raise NotImplementedError("OpenVINO has no tensors of this dtype") from None
