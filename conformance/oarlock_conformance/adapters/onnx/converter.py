"""A Paddle model, exported by paddle2onnx and run by ONNX Runtime."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
import paddle2onnx

from oarlock_conformance.adapters.converters import parameters_of
from oarlock_conformance.adapters.onnx import models
from oarlock_conformance.worker.load import RECORDS, LoadError

__version__: str
_opset: int
VERSIONS = {"paddle2onnx": paddle2onnx.__version__, **models.VERSIONS}
REFUSALS = models.REFUSALS
REFUSES_BY_ABORTING = True
# It aborts on an operator that it lacks, just as on one that it gets wrong.
OPERATORS = [op for op in RECORDS if op != "gather_tree"]
OPSETS = range(7, onnx.defs.onnx_opset_version() + 1)


def use_device(opset: str) -> None:
    """What follows the colon is the opset, as in `paddle-onnx:17`."""
    global __version__, _opset
    if opset not in map(str, OPSETS):
        raise LoadError(f"the opset is {opset!r}, and must be from {OPSETS[0]} to {OPSETS[-1]}")
    __version__, VERSIONS["opset"] = f"{paddle2onnx.__version__} at opset {opset}", opset
    _opset = int(opset)


use_device(str(models.OPSET))


def load_paddle_model(model: str) -> Callable[[dict[str, Any]], Any]:
    # Its copy of the model would outlive an abort, so it goes into a folder that Oarlock removes.
    paddle2onnx.convert.PADDLE2ONNX_EXPORT_TEMP_DIR = tempfile.mkdtemp(dir=Path(model).parent)
    # With an optimising tool named, as by default, it may run `pip install`.
    exported = paddle2onnx.export(
        model, parameters_of(model), opset_version=_opset, optimize_tool=None
    )
    run = models.loaded(exported)
    types = [output.type.tensor_type for output in onnx.load_from_string(exported).graph.output]
    declared = [(_shape(each), _dtype(each)) for each in types]
    return lambda feed: {"outputs": run(feed), "declared": declared}


def run_paddle_model(model: str, feed: dict[str, Any]) -> Any:
    return load_paddle_model(model)(feed)


def _shape(tensor_type: Any) -> list[int] | None:
    sizes = [dim.dim_value if dim.HasField("dim_value") else -1 for dim in tensor_type.shape.dim]
    return sizes if tensor_type.HasField("shape") else None


def _dtype(tensor_type: Any) -> str:
    if tensor_type.elem_type == onnx.TensorProto.BFLOAT16:
        return "bfloat16"
    return str(onnx.helper.tensor_dtype_to_np_dtype(tensor_type.elem_type))
