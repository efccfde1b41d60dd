"""Saves one-operator Paddle models, for a converter to read."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import paddle
from paddle.base import core

from oarlock_conformance.adapters._arrays import require_dense
from oarlock_conformance.adapters._paddle_errors import PaddleRefusalError, translated
from oarlock_conformance.adapters._paddle_graph import Graph, as_list, new_graph
from oarlock_conformance.adapters._paddle_slots import node_for, returned_outputs
from oarlock_conformance.worker.load import RECORDS

Run = Callable[[Path, dict[str, Any]], list[Any]]  # from a model and its feed to its outputs


def converted(op: str, run: Run) -> Callable[..., Any]:
    """The backend's function for an operator, which passes through a saved model."""

    def call(**arguments: Any) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, "model.pdmodel")
            try:
                with translated(op):
                    feed, slots = _save(model, op, arguments)
            except PaddleRefusalError as error:
                reason = error.category or error
                raise NotImplementedError(f"Paddle will not save the model: {reason}") from None
            arrays = iter(run(model, feed))
        results = tuple(
            [next(arrays) for _ in held] if isinstance(held, list) else next(arrays)
            for held in slots
        )
        return results if len(results) > 1 else results[0]

    return call


def _save(model: Path, op: str, arguments: dict[str, Any]) -> tuple[dict[str, Any], list[Any]]:
    """Gives the feed, and what each output slot holds."""
    node = node_for(op, arguments)
    required = [node.inputs[slot["name"]] for slot in RECORDS[op]["inputs"] if slot["required"]]
    if not all(map(as_list, required)):  # Paddle would crash, and the converter be blamed
        raise NotImplementedError("Paddle cannot build a model with no input")
    with new_graph() as graph:
        results = graph.add(node)
        slots = [results[name] for name in returned_outputs(op)]
        feed = {name: require_dense(x, "a Paddle model") for name, x in graph.feed.items()}
        # save_inference_model would also append a `scale`, which rounds large integers.
        fetched = [variable.name for held in slots for variable in as_list(held)]
        paddle.static.io.append_fetch_ops(graph.program, fetched)
        _prepend_feeds(graph)
        graph.program.desc._set_version()
        model.write_bytes(graph.program.desc.serialize_to_string())
    return feed, slots


def _prepend_feeds(graph: Graph) -> None:
    """Paddle's own function takes so long over thousands that the converter would time out."""
    graph.block.create_var(name="feed", type=core.VarDesc.VarType.FEED_MINIBATCH, persistable=True)
    for column, name in enumerate(graph.feed):
        desc = graph.block.desc._prepend_op()
        desc.set_type("feed")
        desc.set_input("X", ["feed"])
        desc.set_output("Out", [name])
        desc._set_attr("col", column)
