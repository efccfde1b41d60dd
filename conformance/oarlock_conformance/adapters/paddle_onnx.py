"""A Paddle model, exported by paddle2onnx and run by ONNX Runtime.

gather_tree is left out: paddle2onnx has no mapping for it, and aborts the process.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import paddle
import paddle2onnx

from oarlock_conformance.adapters import _onnx, _paddle_graph
from oarlock_conformance.adapters._paddle_model import converted

__version__ = paddle2onnx.__version__
VERSIONS = {"paddle2onnx": __version__, "paddle": paddle.__version__, **_onnx.VERSIONS}
PROFILE = _paddle_graph.PROFILE
REFUSALS = _onnx.REFUSALS


def _run(model: Path, feed: dict[str, Any]) -> list[Any]:
    exported = model.with_suffix(".onnx")
    # With an optimising tool named, as by default, it would run `pip install`.
    paddle2onnx.export(str(model), "", str(exported), opset_version=_onnx.OPSET, optimize_tool=None)
    return _onnx.run(str(exported), feed)


expand_v2 = converted("expand_v2", _run)
concat = converted("concat", _run)
