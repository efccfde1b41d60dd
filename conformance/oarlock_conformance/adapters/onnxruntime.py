"""One-node Expand and Concat models. ONNX never claimed Paddle's rules: it has no -1, for one."""

from typing import Any

from oarlock_conformance.adapters import _onnx
from oarlock_conformance.adapters._shapes import as_one_array, is_constant

__version__ = _onnx.VERSIONS["onnxruntime"]
VERSIONS = _onnx.VERSIONS
REFUSALS = _onnx.REFUSALS


def expand_v2(x: Any, shape: Any) -> Any:
    sizes = {"shape": as_one_array(shape)}
    feed, constants = ({"x": x}, sizes) if is_constant(shape) else ({"x": x, **sizes}, {})
    return _onnx.run(_onnx.one_node_model("Expand", feed, constants), feed)[0]


def concat(xs: Any, axis: int = 0) -> Any:
    feed = {f"x{i}": x for i, x in enumerate(xs)}
    return _onnx.run(_onnx.one_node_model("Concat", feed, {}, axis=axis), feed)[0]
