"""Runs a user's model. Its tensors travel as files, since they may be too large for a line."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from oarlock_conformance.worker.offer import LOAD_MODEL, RUN_MODEL
from oarlock_conformance.worker.wire import DTYPES, Tensor, dtype_named


def to_file(tensor: Any, path: Path) -> Any:
    """What is no tensor stays as it is, for the runner to judge."""
    if not hasattr(tensor, "__array__") or (array := np.asarray(tensor)).dtype.name not in DTYPES:
        return tensor
    array.astype(array.dtype.newbyteorder("="), copy=False).tofile(path)
    return {"file": str(path), "dtype": array.dtype.name, "shape": list(array.shape)}


def from_file(entry: dict[str, Any]) -> Tensor:
    return np.fromfile(entry["file"], dtype_named(entry["dtype"])).reshape(entry["shape"])


def to_files(tensors: Any, folder: str) -> Any:
    if not isinstance(tensors, (list, tuple)):
        return tensors
    return [to_file(each, Path(folder, f"output-{i}")) for i, each in enumerate(tensors)]


class ModelRuns:
    """Stands for the backend in a request that has `by_files`."""

    def __init__(self, backend: Any) -> None:
        self._backend = backend
        self._kept: dict[str, Callable[..., Any]] = {}
        self.REFUSALS = getattr(backend, "REFUSALS", (ValueError, RuntimeError))

    def run_paddle_model(self, model: str, feed: dict[str, Any], folder: str, again: bool) -> Any:
        """`again` is for a model that has just run, and that the backend may have kept."""
        if not (again and model in self._kept):
            self._kept.clear()  # before the next takes its memory
            load = getattr(self._backend, LOAD_MODEL, None)
            self._kept[model] = (
                load(model) if load else partial(getattr(self._backend, RUN_MODEL), model)
            )
        result = self._kept[model]({name: from_file(entry) for name, entry in feed.items()})
        if isinstance(result, dict) and "outputs" in result:
            return {**result, "outputs": to_files(result["outputs"], folder)}
        return to_files(result, folder)
