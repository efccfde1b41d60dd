"""Paddle as the maker of a converter's models. The runner keeps it in a process of its own."""

from __future__ import annotations

import multiprocessing
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import paddle

from oarlock_conformance.adapters.arrays import as_bfloat16, as_bits, require_dense
from oarlock_conformance.adapters.paddle import graph
from oarlock_conformance.adapters.paddle.errors import PaddleRefusalError, translated
from oarlock_conformance.adapters.paddle.graph import IS_PADDLE_3
from oarlock_conformance.adapters.paddle.public import BUILDERS, output_count
from oarlock_conformance.adapters.paddle.tensors import data_and_lod, dtype_name
from oarlock_conformance.models.source import (
    arguments_of_node,
    source_of,
)
from oarlock_conformance.worker.slots import as_list
from oarlock_conformance.worker.wire import arrays_in

__version__ = paddle.__version__
PROFILE, EARLIER_PROFILE = graph.PROFILE, graph.EARLIER_PROFILE
OPERATORS = list(BUILDERS)
MAX_TENSORS = 1000  # inputs, or outputs: the time that Paddle takes grows with their square
# What `paddle.shape` gives in each format, and so what a real model computes its sizes in.
SIZE_DTYPES = {".json": "int64", ".pdmodel": "int32"}


class OverLimitError(Exception):
    """Paddle could save this form, so the case must not pass without it."""


REFUSALS = (OverLimitError, PaddleRefusalError)

paddle.set_device("cpu")
paddle.disable_signal_handler()
paddle.enable_static()
warnings.simplefilter("ignore")  # that a model has no parameters


def save(model: str, op: str, arguments: Any, dynamic: bool, fed: bool) -> Any:
    """Gives the model's source and feed, or None if the case has no such form."""
    path = Path(model)
    if path.suffix == ".json" and not IS_PADDLE_3:
        return None
    with _declining("no public function takes these arguments"):
        if "inputs" in arguments:
            arguments = arguments_of_node(op, **arguments)
        for value in arguments.values():
            if isinstance(value, tuple) and data_and_lod(value)[1]:
                raise NotImplementedError("a model's feed has no LoD")
            for array in arrays_in(value):
                data_and_lod(require_dense(array, "a Paddle model"))
        source = source_of(op, arguments, dynamic, SIZE_DTYPES[path.suffix] if fed else None)
    if source is None:
        return None
    if max(len(source.feed), output_count(arguments)) > MAX_TENSORS:
        raise OverLimitError(f"no model with more than {MAX_TENSORS} inputs or outputs is made")
    _apart(_save, path, source.text, list(source.feed))
    return {"source": source.text, "feed": source.feed}


def run_paddle_model(model: str, feed: dict[str, Any]) -> Any:
    """What Paddle's own executor makes of the saved file."""
    computed = _apart(_run, Path(model), feed)
    if isinstance(computed, tuple):
        raise PaddleRefusalError(computed[0], computed[1], None)
    return computed


def _save(model: Path, source: str, inputs: list[str]) -> None:
    names: dict[str, Any] = {"paddle": paddle, "np": np}
    with _program_for(model), _declining("Paddle will not save the model"):
        exec(source, names)
        fed, outputs = [names[name] for name in inputs], as_list(names["out"])
        if any(outputs[0] is each for each in fed):
            raise NotImplementedError("Paddle's function adds no operator for this call")
        # Paddle 2 would append a `scale`, and the verdict would be about that.
        with patch.object(paddle, "scale", lambda x, *_, **__: x):
            paddle.static.save_inference_model(
                str(model.with_suffix("")), fed, outputs, _executor()
            )


def _run(model: Path, feed: dict[str, Any]) -> Any:
    try:
        with _program_for(model), translated():
            executor = _executor()
            program, _, fetched = paddle.static.load_inference_model(
                str(model.with_suffix("")), executor
            )
            declared = [(list(each.shape), dtype_name(each.dtype)) for each in fetched]
            outputs = executor.run(program, {k: as_bits(x) for k, x in feed.items()}, fetched)
    except PaddleRefusalError as error:
        return str(error), error.category  # the error itself cannot be pickled
    except MemoryError:
        raise NotImplementedError("Paddle runs out of memory on the model") from None
    if any(each is None for each in outputs):
        raise NotImplementedError("Paddle never writes the model's output")
    outputs = [as_bfloat16(each) if each.dtype == np.uint16 else each for each in outputs]
    return {"outputs": outputs, "declared": declared}


def _executor() -> Any:
    return paddle.static.Executor(paddle.CPUPlace())


@contextmanager
def _program_for(model: Path) -> Iterator[None]:
    is_old = IS_PADDLE_3 and model.suffix == ".pdmodel"
    with paddle.pir_utils.OldIrGuard() if is_old else nullcontext():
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


def _apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls it in a fork, which is soon replaced when Paddle crashes, as it does on many cases."""
    for _ in range(2):  # the first death may be owed to an earlier call
        with suppress(BrokenProcessPool):
            return _fork().submit(function, *arguments).result()
        _fork.cache_clear()
    raise NotImplementedError("Paddle crashes on the model")


@cache
def _fork() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("fork"))
