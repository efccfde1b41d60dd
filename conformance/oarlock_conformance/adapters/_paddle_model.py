"""Saves one-operator Paddle models, for a converter to read."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import paddle

from oarlock_conformance.adapters._paddle_errors import PaddleRefusalError, translated
from oarlock_conformance.adapters._paddle_graph import expand_slots, new_graph


class Converter:
    """The operators of a converter that runs as `run(model path, feed)`."""

    def __init__(self, run: Callable[[Path, dict[str, Any]], Any]) -> None:
        self._run = run

    def expand_v2(self, x: Any, shape: Any) -> Any:
        return self._through_model("expand_v2", *expand_slots(x, shape))

    def concat(self, xs: Any, axis: int = 0) -> Any:
        if not xs:  # Paddle would crash, and the converter be blamed
            raise NotImplementedError("Paddle cannot build a model with no input")
        return self._through_model("concat", {"X": xs}, {"axis": axis})

    def _through_model(self, op_type: str, inputs: dict[str, Any], attrs: dict[str, Any]) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, "model.pdmodel")
            try:
                with translated(op_type):
                    feed = _save(model, op_type, inputs, attrs)
            except PaddleRefusalError as error:
                reason = error.rule or error.category or error
                raise NotImplementedError(f"Paddle will not save the model: {reason}") from None
            return self._run(model, feed)


def _save(
    model: Path, op_type: str, inputs: dict[str, Any], attrs: dict[str, Any]
) -> dict[str, Any]:
    with new_graph() as graph:
        (out,) = graph.add(op_type, inputs, attrs, {"Out": 1})["Out"]
        # save_inference_model would also append a `scale`, which rounds large integers.
        paddle.static.io.prepend_feed_ops(graph.program, list(graph.feed))
        paddle.static.io.append_fetch_ops(graph.program, [out.name])
        graph.program.desc._set_version()
        model.write_bytes(graph.program.desc.serialize_to_string())
        return graph.feed
