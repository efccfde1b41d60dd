"""A Paddle model, exported by paddle2onnx and run by ONNX Runtime."""

from __future__ import annotations

from typing import Any

import onnx
import paddle2onnx

from oarlock_conformance.adapters import _onnx

__version__ = paddle2onnx.__version__
VERSIONS = {"paddle2onnx": __version__, **_onnx.VERSIONS}
REFUSALS = _onnx.REFUSALS
REFUSES_BY_ABORTING = True


def run_paddle_model(model: str, feed: dict[str, Any]) -> Any:
    # With an optimising tool named, as by default, it may run `pip install`.
    exported = paddle2onnx.export(model, "", opset_version=_onnx.OPSET, optimize_tool=None)
    outputs = _onnx.run(exported, feed)
    types = [output.type.tensor_type for output in onnx.load_from_string(exported).graph.output]
    return {"outputs": outputs, "declared": [(_shape(each), _dtype(each)) for each in types]}


def _shape(tensor_type: Any) -> list[int] | None:
    sizes = [dim.dim_value if dim.HasField("dim_value") else -1 for dim in tensor_type.shape.dim]
    return sizes if tensor_type.HasField("shape") else None


def _dtype(tensor_type: Any) -> str:
    if tensor_type.elem_type == onnx.TensorProto.BFLOAT16:
        return "bfloat16"
    return str(onnx.helper.tensor_dtype_to_np_dtype(tensor_type.elem_type))
