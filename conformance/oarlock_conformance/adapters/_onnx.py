"""Builds and runs ONNX models."""

from __future__ import annotations

import os
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import

import onnx
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as errors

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
    op_type: str, feed: dict[str, Any], constants: dict[str, Any], **attributes: Any
) -> bytes:
    """The node takes the fed inputs, then the constant ones."""
    helper = onnx.helper
    graph = helper.make_graph(
        [helper.make_node(op_type, [*feed, *constants], ["out"], **attributes)],
        op_type,
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in feed.items()
        ],
        [helper.make_empty_tensor_value_info("out")],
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


def run(model: bytes | str, feed: dict[str, Any]) -> Any:
    session = new_session(model)
    return session.run(None, {each.name: feed[each.name] for each in session.get_inputs()})[0]
