"""What `oarlock verify` asks of Paddle: a model's wiring, a part of it, and the right outputs."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import paddle

from oarlock_conformance.adapters.paddle.errors import PaddleRefusalError
from oarlock_conformance.adapters.paddle.graph import IS_PADDLE_3
from oarlock_conformance.adapters.paddle.saved import SavedModel
from oarlock_conformance.models.apart import apart
from oarlock_conformance.models.pdmodel import Pdmodel
from oarlock_conformance.models.pir import Pir
from oarlock_conformance.models.tracer import Tracer, as_json
from oarlock_conformance.models.wiring import Cut
from oarlock_conformance.worker.model_runs import from_file, to_files

JITTER = 4  # units in the last place


def describe(model: str, file: str) -> None:
    """The wiring goes to a file, since a large model's would not fit a line."""
    if model.endswith(".json") and not IS_PADDLE_3:
        raise PaddleRefusalError(f"it needs Paddle 3, and this is {paddle.__version__}", None, None)
    try:
        wiring = _read(model).wiring
    except Exception as error:  # a foreign file may fail anywhere
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise PaddleRefusalError(cause, None, None) from None
    Path(file).write_text(json.dumps(asdict(wiring)), "utf-8")


def cut(model: str, part: dict[str, Any], file: str) -> None:
    _read(model).write(Cut(**part), Path(file))


def run_saved(model: str, feed: dict[str, Any], folder: str, jitter: int, names: list[str]) -> Any:
    """A `jitter` other than 0 seeds noise in the last bits of the feed and these parameters."""
    return _in_a_fork(_run, model, feed, folder, jitter, names)


def trace(model: str, feed: dict[str, str], types: list[str], folder: str) -> Any:
    """As a harvest does."""
    return _in_a_fork(_trace, model, feed, types, folder)


@lru_cache(1)
def _read(model: str) -> Pir | Pdmodel:
    return (Pir if model.endswith(".json") else Pdmodel)(Path(model))


def _in_a_fork(function: Callable[..., Any], *arguments: Any) -> Any:
    value, error = apart(_caught, function, *arguments)
    if error:
        raise PaddleRefusalError(error, None, None)
    return value


def _caught(function: Callable[..., Any], *arguments: Any) -> tuple[Any, str]:
    """Not all of Paddle's errors can be pickled."""
    try:
        return function(*arguments), ""
    except Exception as error:
        return None, str(error) or type(error).__name__


@lru_cache(1)
def _loaded(model: str) -> SavedModel:
    return SavedModel(model, paddle.CPUPlace())


def _run(model: str, files: dict[str, Any], folder: str, jitter: int, names: list[str]) -> Any:
    saved, feed = _loaded(model), {name: from_file(entry) for name, entry in files.items()}
    if not jitter:
        return to_files(saved.run_with_empties(feed), folder)
    random = np.random.default_rng(jitter)
    tensors = [saved.scope.find_var(name).get_tensor() for name in names]
    originals = [np.array(tensor) for tensor in tensors]
    try:
        for tensor, original in zip(tensors, originals):
            tensor.set(_jittered(original, random), paddle.CPUPlace())
        return to_files(
            saved.run_with_empties({k: _jittered(x, random) for k, x in feed.items()}), folder
        )
    finally:
        for tensor, original in zip(tensors, originals):
            tensor.set(original, paddle.CPUPlace())


def _jittered(array: Any, random: Any) -> Any:
    if array.dtype.kind != "f":
        return array
    noise = random.standard_normal(array.shape, np.float32).astype(np.float64)
    return np.asarray(array * (1 + JITTER * float(np.finfo(array.dtype).eps) * noise), array.dtype)


def _trace(model: str, feed: dict[str, str], types: list[str], folder: str) -> str:
    with ExitStack() as contexts:
        contexts.callback(paddle.disable_static)
        tracer = Tracer(contexts)
        tracer.start()
        contexts.enter_context(paddle.static.scope_guard(paddle.static.Scope()))
        tracer.read(model)
        tracer.load(model.rpartition(".")[0])
        return json.dumps(tracer.run(feed, types, folder), default=as_json)
