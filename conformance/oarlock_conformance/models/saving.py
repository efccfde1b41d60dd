"""Saves a case as a model, and runs that in Paddle itself."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import paddle

from oarlock_conformance.adapters.arrays import require_dense
from oarlock_conformance.adapters.paddle import graph
from oarlock_conformance.adapters.paddle.errors import PaddleRefusalError, translated
from oarlock_conformance.adapters.paddle.graph import IS_PADDLE_3
from oarlock_conformance.adapters.paddle.public import Maker, output_count
from oarlock_conformance.adapters.paddle.saved import SavedModel
from oarlock_conformance.adapters.paddle.tensors import data_and_lod, dtype_name
from oarlock_conformance.models.apart import apart
from oarlock_conformance.models.source import (
    arguments_of_node,
    graph_source,
    source_of,
)
from oarlock_conformance.worker.slots import as_list
from oarlock_conformance.worker.wire import arrays_in

MAX_TENSORS = 1000  # inputs, or outputs: the time that Paddle takes grows with their square
# What `paddle.shape` gives in each format, and so what a real model computes its sizes in.
SIZE_DTYPES = {".json": "int64", ".pdmodel": "int32"}


class OverLimitError(Exception):
    """Paddle could save this form, so the case must not pass without it."""


def save(model: str, op: str, arguments: Any, dynamic: bool, fed: bool, declared: Any) -> Any:
    """Gives the model's source and feed, or None if the case has no such form."""
    path = Path(model)
    if path.suffix == ".json" and not IS_PADDLE_3:
        return None
    with _declining("no public function takes these arguments"):
        maker = _maker_for(model)._replace(graph_type=arguments.get("type", ""))
        if "inputs" in arguments:
            arguments = arguments_of_node(op, **arguments)
        for value in arguments.values():
            if isinstance(value, tuple) and data_and_lod(value)[1]:
                raise NotImplementedError("a model's feed has no LoD")
            for array in arrays_in(value):
                data_and_lod(require_dense(array, "a Paddle model"))
        source = source_of(
            op, arguments, dynamic, SIZE_DTYPES[path.suffix] if fed else None, declared, maker
        )
    if source is None:
        return None
    if max(len(source.feed), output_count(op, arguments)) > MAX_TENSORS:
        raise OverLimitError(f"no model with more than {MAX_TENSORS} inputs or outputs is made")
    apart(_save, path, source.text, list(source.feed))
    return {"source": source.text, "feed": source.feed}


def save_graph(model: str, dynamic: bool, **graph: Any) -> Any:
    if model.endswith(".json") and not IS_PADDLE_3:
        return None
    with _declining("no public function takes these arguments"):
        for tensor in graph["feed"].values():
            data_and_lod(require_dense(tensor, "a Paddle model"))
        source = graph_source(**graph, dynamic=dynamic, maker=_maker_for(model))
    if source is None:
        return None
    apart(_save, Path(model), source.text, list(source.feed))
    return {"source": source.text, "feed": source.feed}


def _maker_for(model: str) -> Maker:
    return Maker(is_older_format=model.endswith(".pdmodel"), is_paddle_3=IS_PADDLE_3)


def run_paddle_model(model: str, feed: dict[str, Any]) -> Any:
    """What Paddle's own executor makes of the saved file."""
    computed = apart(_run, Path(model), feed)
    if isinstance(computed, tuple):
        raise PaddleRefusalError(computed[0], computed[1], None)
    return computed


def _save(model: Path, source: str, inputs: list[str]) -> None:
    names: dict[str, Any] = {"paddle": paddle, "np": np}
    with _program_for(model), _declining("Paddle will not save the model"):
        exec(source, names)
        fed, outputs = [names[name] for name in inputs], as_list(names["out"])
        if any(output is each for output in outputs for each in fed):
            raise NotImplementedError("Paddle's function adds no operator for this call")
        # Paddle 2 would append a `scale`, and the verdict would be about that.
        with patch.object(paddle, "scale", lambda x, *_, **__: x):
            paddle.static.save_inference_model(
                str(model.with_suffix("")), fed, outputs, paddle.static.Executor(paddle.CPUPlace())
            )


def _run(model: Path, feed: dict[str, Any]) -> Any:
    try:
        with translated():
            saved = SavedModel(str(model), paddle.CPUPlace())
            outputs = saved.run(feed)
            declared = [(list(each.shape), dtype_name(each.dtype)) for each in saved.outputs]
    except PaddleRefusalError as error:
        return str(error), error.category  # the error itself cannot be pickled
    except ValueError as error:  # an output's size is impossible; a user's run raises this too
        return str(error), None
    except MemoryError:
        raise NotImplementedError("Paddle runs out of memory on the model") from None
    if any(each is None for each in outputs):
        raise NotImplementedError("Paddle never writes the model's output")
    return {"outputs": outputs, "declared": declared}


@contextmanager
def _program_for(model: Path) -> Iterator[None]:
    with graph.static_mode(is_pir=model.suffix == ".json"):
        main, startup = paddle.static.Program(), paddle.static.Program()
        scope = paddle.static.scope_guard(paddle.static.Scope())
        with paddle.static.program_guard(main, startup), paddle.utils.unique_name.guard(), scope:
            yield


@contextmanager
def _declining(reason: str) -> Iterator[None]:
    """Whatever stops a user here leaves no model, but a full disk says nothing of the case."""
    try:
        yield
    except (NotImplementedError, MemoryError):
        raise
    except Exception as error:
        if getattr(error, "errno", None):  # Paddle raises OSError too, but without a number
            raise
        cause = " ".join(str(error).split()) or type(error).__name__
        raise NotImplementedError(f"{reason}\n{cause}") from None
