"""Builds and runs ONNX models."""

from __future__ import annotations

import ctypes
import os
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import

import numpy as np
import onnx
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as errors

from oarlock_conformance.adapters.arrays import (
    as_bfloat16,
    as_bits,
    first_names,
    is_bfloat16,
    require_dense,
)
from oarlock_conformance.adapters.errors import memory_errors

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


def one_node_model(
    op_type: str,
    inputs: dict[str, Any],
    constants: dict[str, Any],
    outputs: int = 1,
    **attributes: Any,
) -> bytes:
    """The node takes `inputs`, and then the other constants. An array fed twice is one input."""
    feed = {name: value for name, value in inputs.items() if name not in constants}
    alias = dict(zip(feed, first_names(feed)))
    names = [alias.get(name, name) for name in {**inputs, **constants}]
    results = [f"out{i}" for i in range(outputs)]
    helper = onnx.helper
    graph = helper.make_graph(
        [helper.make_node(op_type, names, results, **attributes)],
        op_type,
        [
            helper.make_tensor_value_info(name, _type_of(feed[name]), feed[name].shape)
            for name in dict.fromkeys(alias.values())
        ],
        [helper.make_empty_tensor_value_info(name) for name in results],
        [onnx.numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=8)
    serialised: bytes = model.SerializeToString()
    return serialised


def new_session(model: bytes | str, threads: int = 1) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    except errors.NotImplemented as error:
        raise NotImplementedError(str(error)) from None


def run(model: bytes | str, feed: dict[str, Any]) -> list[Any]:
    for array in feed.values():
        require_dense(array, "ONNX Runtime")
    with memory_errors():
        session = new_session(model)
        inputs = {each.name: _value_of(feed[each.name]) for each in session.get_inputs()}
        return [_array_of(value) for value in session.run_with_ort_values(None, inputs)]


def _type_of(array: Any) -> Any:
    if is_bfloat16(array):
        return onnx.TensorProto.BFLOAT16
    return onnx.helper.np_dtype_to_tensor_dtype(array.dtype)


def _value_of(array: Any) -> Any:
    return onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type(as_bits(array), _type_of(array))


def _array_of(value: Any) -> Any:
    if value.element_type() != onnx.TensorProto.BFLOAT16:
        return value.numpy()
    bits = np.empty(value.shape(), np.uint16)
    ctypes.memmove(bits.ctypes.data, value.data_ptr(), bits.nbytes)
    return as_bfloat16(bits)
