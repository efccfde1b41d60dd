"""Compiles and runs OpenVINO models."""

from __future__ import annotations

import sys
from typing import Any

# OpenVINO reports usage through this package on import, and does without it when it is absent.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import numpy as np
import openvino
from openvino import opset13 as ops

__all__ = ["ops"]

VERSION = openvino.__version__.partition("-")[0]
CORE = openvino.Core()
FedModel = tuple[Any, dict[str, Any]]  # a model, and its inputs by name


def one_node_model(make_node: Any, feed: dict[str, Any]) -> FedModel:
    try:
        inputs = [ops.parameter(x.shape, x.dtype, name=name) for name, x in feed.items()]
    except openvino.exceptions.OVTypeError:
        raise NotImplementedError("OpenVINO has no tensors of this dtype") from None
    return openvino.Model([make_node(*inputs)], inputs), feed


def compile_model(model: Any, threads: int = 0) -> Any:
    """Held to one thread, OpenVINO loses the errors that its nodes raise, so that is no default."""
    # By default it would compute float32 in bfloat16 on CPUs that have it.
    settings = {"INFERENCE_NUM_THREADS": threads, "EXECUTION_MODE_HINT": "ACCURACY"}
    return CORE.compile_model(model, "CPU", settings | {"ENABLE_CPU_PINNING": False})


def tensor_of(array: Any) -> Any:
    return openvino.Tensor(np.array(array, order="C"))  # its tensors are dense, and writable


def run(model: Any, feed: dict[str, Any]) -> Any:
    compiled = compile_model(model)
    names = [port.get_any_name() for port in compiled.inputs]
    return compiled({name: tensor_of(feed[name]) for name in names})[0]
