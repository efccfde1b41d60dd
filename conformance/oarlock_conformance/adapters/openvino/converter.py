"""A Paddle model, read by OpenVINO's Paddle front end."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from oarlock_conformance.adapters.openvino import models

__version__ = models.VERSION
VERSIONS = {"openvino": __version__}
REFUSALS = models.REFUSALS
MODEL_FORMATS = ["pdmodel"]


def load_paddle_model(model: str) -> Callable[[dict[str, Any]], Any]:
    try:
        converted = models.CORE.read_model(model)
    except RuntimeError as error:
        if lacking := re.search(r"No creator found for \w+ node", str(error)):
            raise NotImplementedError(lacking[0]) from None
        raise
    declared = [
        (_shape(port.partial_shape), _dtype(port.element_type)) for port in converted.outputs
    ]
    run = models.loaded(converted)
    return lambda feed: {"outputs": run(feed), "declared": declared}


def run_paddle_model(model: str, feed: dict[str, Any]) -> Any:
    return load_paddle_model(model)(feed)


def _shape(shape: Any) -> list[int] | None:
    if shape.rank.is_dynamic:
        return None
    return [size.get_length() if size.is_static else -1 for size in shape]


def _dtype(element_type: Any) -> str | None:
    if element_type.is_dynamic():
        return None
    return "bfloat16" if element_type.get_type_name() == "bf16" else str(element_type.to_dtype())
