"""A Paddle model, read by OpenVINO's Paddle front end. It has no translator for gather_tree."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import paddle

from oarlock_conformance.adapters import _openvino, _paddle_graph
from oarlock_conformance.adapters._paddle_model import converted

__version__ = _openvino.VERSION
VERSIONS = {"openvino": __version__, "paddle": paddle.__version__}
PROFILE = _paddle_graph.PROFILE


def _run(model: Path, feed: dict[str, Any]) -> list[Any]:
    return _openvino.run(_openvino.CORE.read_model(model), feed)


expand_v2 = converted("expand_v2", _run)
concat = converted("concat", _run)
